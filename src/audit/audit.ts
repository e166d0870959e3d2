import { LOG_UNREADABLE, type Salvage } from '../formats/playback.js';
import { UsageError } from '../model/errors.js';
import type { AuditReport } from '../model/generated/audit.js';
import { type Notes, openNotes } from '../model/notes.js';
import { type Axis, describePosition, type PositionSpan, playSpeed, positionAt } from '../model/position.js';
import { exactTime } from '../model/wording.js';
import type { TerminalStyle } from '../report/document/terminal.js';
import { encodePng } from '../system/image.js';
import { checkOutside } from '../system/paths.js';
import { writeWhole } from '../system/write-whole.js';
import { type CheckedEpisode, openEpisode } from '../verify/open-episode.js';
import type { VerifyOptions } from '../verify/options.js';
import type { ReviewCall } from '../web/viewer/review-command.js';
import { capturedTimeline } from './captured.js';
import { replayedTimeline } from './replayed.js';
import { type LeagueRun, reviewCallFor } from './review-call.js';
import type { AuditServer } from './serve.js';
import { decidingPosition, findTrouble, problemsInAudit, summarise } from './summary.js';
import { auditText } from './terminal.js';
import { type AuditTimeline, frameAt, type Track } from './timeline.js';
import type { AuditData } from './view.js';

export interface AuditOptions extends Omit<VerifyOptions, 'reveal' | 'jobs' | 'queue' | 'onProgress'> {
  /** The tick to look at. The default is the trouble. */
  tick?: number;
  /** The same as a time, in seconds of the recording or of game time. */
  seconds?: number;
  /** Where the run came from a league: what the viewer's review command is to name. */
  inLeague?: LeagueRun;
}

export interface FilmOptions {
  /** Only this many seconds on each side of the moment. The default is the whole episode. */
  around?: number;
  /** Counts frames. */
  onProgress?(done: number, total: number): void;
}

/** One episode under audit. Each writer throws UsageError for a path inside the evidence. Close it after use. */
export interface Audit {
  report: AuditReport;
  text(style?: TerminalStyle): string;
  /** @throws UsageError where the writers would refuse this path. */
  checkOutput(path: string): void;
  /** The frame at the moment: the replay's, or else the recorded one. Says which it was. */
  writePng(path: string): Promise<string>;
  writeHtml(path: string): Promise<void>;
  /** The replay, or the recording where the replay does not reach the moment. Says which it was. */
  writeMp4(path: string, options?: FilmOptions): Promise<string>;
  /** The default port is any that is free. */
  serve(port?: number): Promise<AuditServer>;
  close(): Promise<void>;
}

function askedPosition(id: string, axis: Axis, { tick, seconds }: AuditOptions): number | null {
  if (tick !== undefined && axis.unit !== 'tick')
    throw new UsageError(`${id} keeps its own time, and has no ticks.`, {
      hint: (option) => `Use ${option('seconds')} H:MM:SS.`,
    });
  const position = seconds === undefined ? (tick ?? null) : positionAt(axis, seconds * 1000);
  if (seconds !== undefined && position === null)
    throw new UsageError(`${id} moves in steps, and has no time.`, { hint: (option) => `Use ${option('tick')} N.` });
  if (position === null || (Number.isInteger(position) && position >= 0 && position <= axis.last)) return position;
  const range =
    seconds === undefined
      ? `whole ticks from 0 to ${axis.last}`
      : `times up to ${exactTime((axis.last * 1000) / playSpeed(axis))}`;
  throw new UsageError(
    `${id} has ${range}, and ${seconds === undefined ? tick : exactTime(seconds * 1000)} is not one.`,
  );
}

/** Gathers all that can be shown of an episode, however broken it is, and adds a note for each thing that cannot. */
async function buildTimeline(open: CheckedEpisode, notes: Notes, asClaimed: boolean): Promise<AuditTimeline> {
  const { format, context, episode } = open;
  const salvage: Salvage = format.salvage
    ? await format.salvage({ ...context, checked: episode, notes })
    : { ...(await notes.attempt(LOG_UNREADABLE, () => format.playback(context))) };
  const { capture, recording, claim, chunkStarts } = salvage;
  const timeline = capture
    ? capturedTimeline(open, capture, recording, notes)
    : replayedTimeline(open, salvage, notes, asClaimed);
  return { ...(await timeline), claim, chunkStarts };
}

interface Examining extends Pick<AuditOptions, 'tick' | 'seconds'> {
  review?: ReviewCall | null;
  /** See `replayedTimeline`. */
  asClaimed?: boolean;
}

export async function examine(open: CheckedEpisode, options: Examining): Promise<AuditData> {
  const { review = null, asClaimed = false } = options;
  const notes = openNotes([...open.episode.problems, ...open.sheet.problems]);
  const timeline = await buildTimeline(open, notes, asClaimed);
  const trouble = findTrouble(open, timeline);
  const moment = askedPosition(open.episode.id, timeline.axis, options) ?? trouble ?? decidingPosition(timeline);
  const report = summarise(open, timeline, moment, review, notes.lines);
  return { report, problems: problemsInAudit(open, report), timeline, moment, trouble, review };
}

/**
 * Checks one episode and gathers all that can be shown of it, whatever its verdict. Held-out games are shown.
 * @throws UsageError where there is no such run, episode or moment.
 */
export async function openAudit(path: string, episodeName: string, options: AuditOptions = {}): Promise<Audit> {
  if (options.tick !== undefined && options.seconds !== undefined)
    throw new UsageError((option) => `Give either ${option('tick')} or ${option('seconds')}.`);
  const open = await openEpisode(path, episodeName, options);
  const { tick, seconds } = options;
  const look = async () => examine(open, { tick, seconds, review: reviewCallFor(path, open, options) });
  const data = await look().catch(async (error: unknown) => {
    await open.close();
    throw error;
  });
  const { report, timeline, moment } = data;
  const { axis } = timeline;
  const checkOutput = (file: string) => checkOutside(file, [open.run]);
  const replayFirst = timeline.tracks.toReversed();
  const noFrame = (where: string) =>
    new UsageError(
      timeline.tracks.length === 0 && report.snapshots.length > 0
        ? `${report.episode.id} has saves, and no recording to take a frame from.`
        : [`${report.episode.id} has no frame${where}.`, ...report.notes].join(' '),
      { code: 'not-found' },
    );

  /** The replay, unless it stops before the moment and there is a recording. */
  function trackForMp4(): Track {
    const track = (timeline.replay?.ticks ?? 0) < moment ? timeline.tracks[0] : replayFirst[0];
    if (!track) throw noFrame('s to make a film of');
    return track;
  }

  return {
    report,
    text: (style) => auditText(open.sheet, data, style),
    checkOutput,
    async writePng(file) {
      checkOutput(file);
      for (const track of replayFirst) {
        const picture = await frameAt(track, moment);
        if (!picture) continue;
        const what = `the ${track.name} frame at ${describePosition(axis, picture.at)}`;
        writeWhole(file, await encodePng(picture, `This is ${what}. ${report.private}`));
        return what;
      }
      throw noFrame(` at ${describePosition(axis, moment)}`);
    },
    async writeHtml(file) {
      checkOutput(file);
      writeWhole(file, await (await import('./page.js')).offlinePage(open.sheet, data));
    },
    async writeMp4(file, { around = Number.POSITIVE_INFINITY, onProgress } = {}) {
      checkOutput(file);
      if (!(around > 0)) throw new UsageError((option) => `${option('around')} must be above 0.`);
      const reach = Math.ceil(around * playSpeed(axis));
      const span: PositionSpan = [Math.max(0, moment - reach), Math.min(axis.last, moment + reach)];
      const track = trackForMp4();
      await (await import('./mp4.js')).writeTrack(file, data, track, span, onProgress);
      return `a film of the ${track.name} frames`;
    },
    async serve(port) {
      const [{ servedPage }, { serveAudit }] = await Promise.all([import('./page.js'), import('./serve.js')]);
      return serveAudit(servedPage(open.sheet, data), timeline, port);
    },
    close: open.close,
  };
}
