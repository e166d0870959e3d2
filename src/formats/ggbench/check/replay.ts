import type { Engine, Frame, ReplayResult } from '../../../model/engine.js';
import { EvidenceError, UnscoredError } from '../../../model/errors.js';
import { type GameDetails, validate as isDetails } from '../../../model/generated/ggbench-details.js';
import { beginningsOf, confirmedReplay } from '../../../replay/confirm.js';
import { digestFrame } from '../../../replay/frame-digest.js';
import { isPlainPng } from '../../../replay/plain-png.js';
import { pngShows } from '../../../replay/png-shows.js';
import { differingField } from '../difference.js';
import { ggbenchGames } from '../games/index.js';
import { type Ledger, requestFor } from '../ledger.js';
import { decodePicture, type Pictures } from './frames.js';

/** Plays the episode again, and holds the ledger's game, pixels and result to the engine's. */
export async function checkReplay(engine: Engine, ledger: Ledger, pictures: Pictures): Promise<ReplayResult> {
  const isBuiltIn = Object.hasOwn(ggbenchGames.games, ledger.manifest.game);
  const agreed = isBuiltIn ? await quickReplay(engine, ledger, pictures) : undefined;
  return agreed ?? fullReplay(engine, ledger, pictures);
}

/** Compares the pixels themselves, which saves hashing both sides. It can accept an episode, and never rejects one. */
async function quickReplay(engine: Engine, ledger: Ledger, pictures: Pictures): Promise<ReplayResult | undefined> {
  let matched = 0;
  function each(tick: number, frame: Frame): void {
    if (pngShows(pictures(tick).png, frame)) matched++;
    else throw new EvidenceError('frame-differs', 'The full replay must judge this frame.');
  }
  try {
    const replay = await engine.replay(requestFor(ledger), { frames: { from: 0, to: ledger.steps.length - 1, each } });
    if (matched < ledger.steps.length) return undefined;
    compareGame(ledger, replay);
    compareEnd(ledger, replay);
    return replay;
  } catch (error) {
    if (error instanceof EvidenceError) return undefined;
    throw error;
  }
}

async function fullReplay(engine: Engine, ledger: Ledger, pictures: Pictures): Promise<ReplayResult> {
  // Any other PNG is decoded, since it may be too large, or have transparent pixels.
  const files = ledger.steps.map(({ frame_sha256 }, tick) => (isPlainPng(pictures(tick).png) ? frame_sha256 : null));
  const wants = { digests: 'rgb', files } as const;

  async function compareSoFar(replay: ReplayResult): Promise<void> {
    compareGame(ledger, replay);
    for (let tick = 0; tick < Math.min(ledger.steps.length, replay.ticks); tick++) {
      const drawn = replay.digests?.[tick];
      if (drawn === undefined) throw new UnscoredError('engine-failed', `The engine drew no frame for step ${tick}.`);
      if (drawn === files[tick] || drawn === digestFrame('rgb', await decodePicture(pictures, tick))) continue;
      const { file } = pictures(tick);
      const message = `${file} is not the picture that the game shows before step ${tick}.`;
      throw new EvidenceError('frame-differs', message, { file, tick });
    }
  }
  const request = requestFor(ledger);
  for (const beginning of beginningsOf(request)) await confirmedReplay(engine, beginning, wants, compareSoFar);
  return confirmedReplay(engine, request, wants, async (replay) => {
    await compareSoFar(replay);
    compareEnd(ledger, replay);
  });
}

function replayDetails({ details }: ReplayResult): GameDetails {
  if (isDetails(details)) return details;
  throw new UnscoredError('engine-failed', "The engine did not report the game's actions, metadata and result.");
}

function compareGame({ manifest, file }: Ledger, replay: ReplayResult): void {
  const details = replayDetails(replay);
  const image = differingField(manifest.game_metadata ?? {}, details.metadata, ['container_image']);
  if (image) {
    const message = `${manifest.game} replays only on the Docker image that recorded it, ${image.stated}.`;
    const hint = 'Copy that image here with `docker save` and `docker load`. One that is built again has another id.';
    throw new UnscoredError('engine-version', message, { file, hint });
  }
  const release = differingField(manifest.game_metadata ?? {}, details.metadata);
  if (release) {
    const message = `${manifest.game} was recorded with ${release.field} as ${release.stated}, and the installed game differs.`;
    throw new UnscoredError('engine-version', message, { file, hint: 'Install the release that recorded it.' });
  }
  const actions = differingField(manifest, details, ['actions']);
  if (actions) {
    const message = `${file} lists the actions ${actions.stated}, but the game's are ${actions.due}.`;
    throw new EvidenceError('inconsistent', message, { file });
  }
}

function compareEnd({ steps, result, file }: Ledger, replay: ReplayResult): void {
  const differs = (message: string) => new EvidenceError('outcome-differs', message, { file, tick: replay.ticks });
  if (replay.ticks < steps.length) {
    throw differs(`The game ends after ${replay.ticks} steps, but ${file} goes on to ${steps.length}.`);
  }
  if (replay.outcome === 'unfinished' && !result.aborted) {
    throw differs(`${file} stops after ${steps.length} steps with no error, but the game is not over.`);
  }
  const odd = differingField(result.game_result, replayDetails(replay).result);
  if (odd) throw differs(`${file} gives ${odd.field} as ${odd.stated}, but the replay gives ${odd.due}.`);
}
