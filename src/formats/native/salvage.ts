import { unlessProblem } from '../../model/errors.js';
import type { ShownDecision } from '../../model/findings.js';
import type { EpisodeRecord, ReplayClaim } from '../../model/generated/episode.js';
import { LIMITS } from '../../model/limits.js';
import { openNotes } from '../../model/notes.js';
import type { PlacedInput } from '../../model/position.js';
import { isReplayed } from '../../model/rubric.js';
import { exactTime } from '../../model/wording.js';
import { NEWLINE } from '../../system/streams.js';
import { milliseconds } from '../../video/chunks.js';
import type { SalvageContext } from '../format.js';
import { LOG_UNREADABLE, type Salvage } from '../playback.js';
import { readSoundStart, salvageInputs, salvageRecording } from '../salvage.js';
import { asCaptured } from './captured.js';
import { parseDecisions } from './decision-log.js';
import { playback, readRecord, showDecision } from './episode.js';
import { readLog } from './json-lines.js';
import { DECISIONS, FRAMES, INPUT_EVENTS, INPUTS } from './layout.js';
import { parseFrames } from './logs.js';

/** The log of frames as far as its last line, which is all that is known of an episode whose length is not. */
function parseDigests(bytes: Buffer, file: string): string[] {
  const lastLine = bytes.subarray(bytes.lastIndexOf(NEWLINE, -2) + 1, bytes.length);
  return parseFrames(bytes, file, Math.min(LIMITS.ticks, Number.parseInt(lastLine.toString('latin1', 0, 12), 10) || 0));
}

/** The sound start of the logs of inputs and frames. With no claim, the rubric says what game it was. */
function salvageLogs(context: SalvageContext, claim: ReplayClaim | undefined): Salvage {
  const { files, episode, rules, notes } = context;
  const played = claim ?? (isReplayed(rules) && rules);
  if (!played) return {};
  const file = episode.folder + FRAMES;
  const { entries = [], whole } = readSoundStart(files, file, (bytes) => parseDigests(bytes, file)) ?? {};
  const lastTick = (lastInput: number) => claim?.ticks ?? Math.max(lastInput, entries.length - 1);
  const replay = salvageInputs(context, episode.folder + INPUTS, played, lastTick);
  const kind = played.frameDigest;
  if (!kind) return replay;

  const values = claim ? entries.slice(0, claim.ticks + 1) : entries;
  const held = values.at(-1);
  if (!held) {
    if (!whole) notes.add(`${file} cannot be read, so no frames are compared.`);
    return replay;
  }
  if (!whole) notes.add(`${file} can be read only up to tick ${values.length - 1}.`);
  // The log leaves out a frame that is the same as the one before it.
  else if (claim) while (values.length <= replay.request.ticks) values.push(held);
  return { ...replay, digests: { kind, values } };
}

function salvageDecisions({ files, episode, notes }: SalvageContext): ShownDecision[] {
  const file = episode.folder + DECISIONS;
  if (!files.sizes.has(file)) return [];
  const { entries = [], whole } = readSoundStart(files, file, (bytes) => parseDecisions(bytes, file)) ?? {};
  if (!whole) notes.add(`${file} cannot be read from line ${entries.length + 1} on.`);
  return entries.map(showDecision);
}

async function salvageReplay(context: SalvageContext, claim: ReplayClaim | undefined): Promise<Salvage> {
  // That an open episode is not whole needs no note.
  const isOpen = context.checked.problems.some(({ code }) => code === 'still-open');
  const read = await (isOpen ? openNotes() : context.notes).attempt(LOG_UNREADABLE, () => playback(context));
  const isWhole = read && (read.digests || !claim?.frameDigest);
  return {
    ...read,
    ...(!isWhole && salvageLogs(context, claim)),
    decisions: read?.decisions.length ? read.decisions : salvageDecisions(context),
    claim: claim && { outcome: claim.outcome, ticks: claim.ticks, score: claim.score },
  };
}

/** Unless its chunks passed their check, they are taken as they are found. */
async function findRecording(context: SalvageContext, table: EpisodeRecord['video']) {
  const { files, checked } = context;
  const { folder } = context.episode;
  if (table?.chunks.length && checked.checks.includes('chunks')) return { files, folder, table };
  const listed = table?.chunks ?? [];
  const found = [...files.sizes.keys()].map((name) => name.slice(folder.length));
  const names = [...new Set([...listed.map(({ file }) => file), ...found])];
  return salvageRecording(context, names.filter((name) => /^video\/\d{6}\.\w+$/.test(name)).sort(), listed);
}

async function readEvents({ files, episode, notes }: SalvageContext, last: number): Promise<PlacedInput[]> {
  const file = episode.folder + INPUT_EVENTS;
  if (!files.sizes.has(file)) return [];
  const inputs: PlacedInput[] = [];
  let faults = 0;
  await notes.attempt('Not all of its inputs can be shown', () =>
    readLog(INPUT_EVENTS, files.stream(file), file, {
      entry({ seconds, action }) {
        if (inputs.length === LIMITS.inputs) faults++;
        else
          inputs.push({
            at: milliseconds(seconds),
            action: typeof action === 'string' ? action : JSON.stringify(action),
          });
      },
      fault: () => faults++,
    }),
  );
  if (faults > 0) notes.add(`${faults} of the lines of ${file} cannot be shown.`);
  const first = inputs.sort((a, b) => a.at - b.at)[0]?.at ?? 0;
  if (first <= last) return inputs;
  notes.add(`${file} keeps a clock of its own, so its first input is shown at ${exactTime(0)}.`);
  return inputs.map(({ at, action }) => ({ at: at - first, action }));
}

export async function salvage(context: SalvageContext): Promise<Salvage> {
  const { files, episode, rules } = context;
  const record = await unlessProblem(() => readRecord(files, episode.folder));
  const wasReplayed = record ? record.replay : isReplayed(rules);
  const capture = {
    episode: asCaptured(files, episode, record),
    hasTables: record !== undefined,
    readInputs: (last: number) => readEvents(context, last),
  };
  return {
    ...(wasReplayed ? await salvageReplay(context, record?.replay) : { capture }),
    recording: await findRecording(context, record?.video),
    chunkStarts: new Map(record?.video?.chunks.map(({ file, start }) => [episode.folder + file, start])),
  };
}
