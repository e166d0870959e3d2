import type { Sheet } from '../model/generated/sheet.js';
import { listedName, type Trust, trustOver } from '../sign/trust.js';

/** What a trust file has against a sheet now, whatever was trusted when the sheet was made. */
export interface Distrust {
  /** A key that sealed the run as a listed recorder is one no longer. */
  recorder: boolean;
  /** The digests of the reviews whose keys are not listed. */
  reviews: string[];
  /** For a sheet that was official, why it is not. */
  reasons: string[];
}

export function distrustOf(sheet: Sheet, trust: Trust): Distrust {
  const overRun = trustOver(trust, sheet.evidence);
  const recorder = sheet.signers.some(
    ({ name, fingerprint }) => name !== null && listedName(overRun, fingerprint, 'recorder') === null,
  );
  const reviews = sheet.episodes
    .flatMap((episode) => episode.reviews ?? [])
    .filter(({ digest, reviewer }) => listedName(trustOver(trust, digest), reviewer.fingerprint, 'reviewer') === null)
    .map(({ digest }) => digest);
  const { rubric } = sheet;
  const reasons = [
    recorder && 'A key that sealed the run is no longer a recorder in the trust file.',
    reviews.length > 0 && 'A key that reviewed the run is no longer a reviewer in the trust file.',
    !rubric?.builtIn && !trust.rubrics.includes(rubric?.digest ?? '') && 'The trust file no longer lists the rubric.',
  ].filter((reason) => reason !== false);
  return { recorder, reviews, reasons: sheet.standing === 'official' ? reasons : [] };
}
