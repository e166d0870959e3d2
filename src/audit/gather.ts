import type { OpenEpisode } from '../verify/open-episode.js';
import type { EngineOptions } from '../verify/options.js';
import { capturedTimeline } from './captured.js';
import { recordOf, reelOf, startsOf } from './native-files.js';
import { trying } from './notes.js';
import { measureRecording } from './recorded-track.js';
import { replayedTimeline } from './replayed.js';
import { salvageDecisions, salvageLogs, salvagePictures } from './salvage.js';
import type { Timeline } from './timeline.js';

/** Gathers all that can be shown of an episode, however broken it is, and adds a note for each thing that cannot. */
export async function buildTimeline(
  open: OpenEpisode,
  { engines = {} }: EngineOptions,
  notes: string[],
): Promise<Timeline> {
  const { context } = open;
  const { files, rules, episode } = context;
  const native = open.sheet.source === 'native';
  const record = native ? await recordOf(open) : undefined;
  if (native && (record ? !record.replay : rules?.evidence !== 'replay')) return capturedTimeline(open, record, notes);

  const stillOpen = open.episode.problems.some(({ code }) => code === 'still-open');
  const playback = await trying(stillOpen ? [] : notes, 'Its log cannot be read whole', () => open.playback());
  const logged = native || files.sizes.has(`${episode.folder}inputs.txt`);
  const salvaged = () => ({
    ...(!native && salvagePictures(context)),
    ...(logged && salvageLogs(context, record, notes)),
  });
  // Digests are missing from a native playback when frames.txt is broken, and the start of it may still be sound.
  const lostDigests = playback && !playback.digests && record?.replay?.frameDigest;
  const remains = {
    ...playback,
    ...((!playback || lostDigests) && salvaged()),
    ...(native && !playback?.decisions.length && { decisions: salvageDecisions(context, notes) }),
  };

  const { recording, engine } = remains;
  const theirs = async (file: string) =>
    trying(notes, 'The recording cannot be shown', () =>
      measureRecording(files, episode.folder, [file.slice(episode.folder.length)], [], notes),
    );
  const reel = recording === undefined ? await reelOf(open, record, notes) : ((await theirs(recording)) ?? null);
  const overridden = engine !== undefined && Object.hasOwn(engines, engine);
  const replayed = await replayedTimeline(open, { ...remains, reel, overridden }, notes);
  const timeline = { ...replayed, starts: startsOf(episode.folder, record, replayed.axis) };
  const claim = record?.replay;
  return claim ? { ...timeline, claim: { outcome: claim.outcome, ticks: claim.ticks, score: claim.score } } : timeline;
}
