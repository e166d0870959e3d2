import type { EpisodeContext } from '../formats/format.js';
import { frameFile } from '../formats/ggbench/layout.js';
import { parseInputs } from '../formats/input-log.js';
import { parseDecisions } from '../formats/native/decision-log.js';
import { DECISIONS } from '../formats/native/layout.js';
import { parseFrames } from '../formats/native/logs.js';
import { showDecision } from '../formats/native/playback.js';
import { TICKS_PER_GAME_SECOND } from '../formats/pace.js';
import type { Playback } from '../formats/playback.js';
import { EvidenceError } from '../model/errors.js';
import type { Files } from '../model/files.js';
import type { ShownDecision } from '../model/findings.js';
import type { EpisodeRecord } from '../model/generated/episode.js';
import { LIMITS } from '../model/limits.js';

const NEWLINE = 0x0a;

/**
 * Parses as many whole lines from the start of a log as its parser takes. Line ends of CRLF, which is how a log is
 * most often changed by accident, are read as LF. Null where the file cannot be read at all.
 */
function soundStart<T>(
  files: Files,
  file: string,
  parse: (bytes: Buffer) => T[],
): { entries: T[]; whole: boolean } | null {
  const attempt = <R>(read: () => R): R | null => {
    try {
      return read();
    } catch (error) {
      if (error instanceof EvidenceError) return null;
      throw error;
    }
  };
  const stored = attempt(() => files.read(file, LIMITS.logBytes));
  if (!stored) return null;
  const bytes = Buffer.from(stored.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
  const upTo = (length: number) => attempt(() => parse(bytes.subarray(0, bytes.lastIndexOf(NEWLINE, length) + 1)));
  const all = attempt(() => parse(bytes));
  if (all) return { entries: all, whole: true };
  let [sound, broken] = [0, bytes.length + 1];
  while (broken - sound > 1) {
    const middle = (sound + broken) >>> 1;
    if (middle < bytes.indexOf(NEWLINE) || upTo(middle)) sound = middle;
    else broken = middle;
  }
  return { entries: upTo(sound) ?? [], whole: false };
}

/** `frames.txt` as far as its last line, which is all that is known of an episode whose length is not. */
function digestsIn(bytes: Buffer, file: string): string[] {
  const lastLine = bytes.subarray(bytes.lastIndexOf(NEWLINE, -2) + 1, bytes.length);
  return parseFrames(bytes, file, Math.min(LIMITS.ticks, Number.parseInt(lastLine.toString('latin1', 0, 12), 10) || 0));
}

/**
 * The sound part of a replay that is unfinished or damaged, from logs of `<tick> <value>` lines, as native and
 * Minigames runs have. Null where nothing says what game it was.
 */
export function salvageLogs(
  context: EpisodeContext,
  record: EpisodeRecord | undefined,
  notes: string[],
): Omit<Playback, 'decisions'> | null {
  const { files, episode, rules } = context;
  const ruled = rules?.evidence === 'replay' ? rules : undefined;
  const played = record?.replay ?? ruled;
  if (!played) return null;
  const [inputsFile, framesFile] = [`${episode.folder}inputs.txt`, `${episode.folder}frames.txt`];
  const inputs = soundStart(files, inputsFile, (bytes) => parseInputs(bytes, inputsFile));
  const frames = soundStart(files, framesFile, (bytes) => digestsIn(bytes, framesFile));
  const lastInput = inputs?.entries.at(-1)?.tick ?? 0;
  const reached = record?.replay?.ticks ?? Math.max(lastInput, (frames?.entries.length ?? 1) - 1);
  // The line that is broken may have been one more input at the last tick that was read.
  const ticks = Math.min(LIMITS.ticks, reached, inputs?.whole ? reached : lastInput);
  if (!inputs?.whole) notes.push(`The replay stops at tick ${ticks}, since no later input can be read.`);
  const values = frames?.entries.slice(0, reached + 1) ?? [];
  const held = values.at(-1);
  if (played.frameDigest && !frames?.whole) {
    notes.push(
      held
        ? `${framesFile} can be read only up to tick ${values.length - 1}.`
        : `${framesFile} cannot be read, so no frames are compared.`,
    );
  }
  if (held && frames?.whole && record?.replay) while (values.length <= ticks) values.push(held);
  const { game, seed } = episode;
  return {
    engine: played.engine,
    request: {
      game,
      seed,
      limitTicks: played.limitTicks,
      options: ruled?.options ?? {},
      inputs: inputs?.entries ?? [],
      ticks,
    },
    ticksPerSecond: TICKS_PER_GAME_SECOND,
    ...(played.frameDigest && held && { digests: { kind: played.frameDigest, values } }),
  };
}

/** A native episode's decisions, as far as they can be read. */
export function salvageDecisions({ files, episode }: EpisodeContext, notes: string[]): ShownDecision[] {
  const file = episode.folder + DECISIONS;
  if (!files.sizes.has(file)) return [];
  const { entries = [], whole = false } = soundStart(files, file, (bytes) => parseDecisions(bytes, file)) ?? {};
  if (!whole) notes.push(`${file} cannot be read from line ${entries.length + 1} on.`);
  return entries.map(showDecision);
}

/** The pictures of another benchmark's episode whose log cannot be read. */
export function salvagePictures({
  files,
  episode: { folder },
}: EpisodeContext): Pick<Playback, 'pictures' | 'recording'> {
  const count = [...files.sizes.keys()].filter((name) => name.startsWith(`${folder}frames/`)).length;
  const recording = `${folder}recording.mp4`;
  return {
    ...(count > 0 && { pictures: Array.from({ length: count }, (_, tick) => frameFile(folder, tick)) }),
    ...(files.sizes.has(recording) && { recording }),
  };
}
