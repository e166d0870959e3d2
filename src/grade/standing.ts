import type { Sheet, SheetEpisode } from '../model/generated/sheet.js';
import { breaksSeal, type Problem } from '../model/problems.js';
import type { LoadedRubric } from '../model/rubric.js';
import type { Run } from '../model/run.js';
import { fingerprintOf } from '../sign/public-key.js';
import { listedName, type Trust } from '../sign/trust.js';

/** A witness vouches only for the files that it sealed, and never for a built-in agent, which sees the game's state. */
export function trustLevel(
  run: Run,
  trust: Trust | null,
  origins: Sheet['origins'],
  problems: Sheet['problems'],
): Sheet['trust'] {
  if (run.signers.length === 0)
    return run.isSealed || run.problems.some(({ file }) => file?.endsWith('.seal.json')) ? null : 'unsigned';
  const witnessed = run.signers.some(
    (each) => each.witnessed && listedName(trust, each.publicKey, 'recorder') !== null,
  );
  const isAsSealed = !problems.some(breaksSeal);
  return witnessed && isAsSealed && !origins.includes('simulated') ? 'attested' : 'self-signed';
}

/** What `requireTrusted` has against a run. */
export function untrustedSigners(run: Run, trust: Trust | null): Problem[] {
  if (run.signers.length === 0) {
    return [{ code: 'signer-untrusted', message: 'The run has no seal that holds, and a trusted signer is required.' }];
  }
  return run.signers
    .filter(({ publicKey }) => listedName(trust, publicKey, 'recorder') === null)
    .map(({ publicKey, sealed }) => ({
      code: 'signer-untrusted',
      message: `The key that sealed the ${sealed}, ${fingerprintOf(publicKey)}, is not a recorder in the trust file.`,
      file: `${sealed}.seal.json`,
    }));
}

/** Why a sheet is not official. With no reason, it is. */
export function provisionalBecause(
  sheet: Pick<Sheet, 'score' | 'trust'>,
  episodes: readonly SheetEpisode[],
  loaded: LoadedRubric | null,
  trust: Trust | null,
): string[] {
  const isKnown = loaded && (loaded.builtIn || trust?.rubrics.includes(loaded.rubric.digest));
  const reviews = episodes.flatMap((episode) => episode.reviews ?? []);
  return [
    sheet.score === null && 'There is no suite score.',
    sheet.trust !== 'attested' && 'No recorder in the trust file witnessed the run.',
    !isKnown && 'The rubric is neither built in nor listed in the trust file.',
    reviews.some(({ reviewer }) => reviewer.name === null) &&
      'A review came from someone who is not a listed reviewer.',
  ].filter((reason) => reason !== false);
}
