// An entrant's side of an attempt, from its start to the run that the league sealed.
import { randomBytes } from 'node:crypto';
import { createWriteStream, existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { MANIFEST } from '../../formats/native/layout.js';
import { type OptionNamer, UsageError } from '../../model/errors.js';
import { type Sheet, validate } from '../../model/generated/sheet.js';
import { parseJson } from '../../model/json.js';
import { parsePace } from '../../model/pace.js';
import { loadKey } from '../../sign/keys.js';
import { openSeal } from '../../sign/seal.js';
import { filesOf } from '../../store/files.js';
import { listZip } from '../../store/list-zip.js';
import { isLitter } from '../../store/source.js';
import { moveFolder } from '../../system/move-folder.js';
import { makeScratch } from '../../system/scratch.js';
import { cannotWrite, makeFolder, writeAllWhole, writeWhole } from '../../system/write-whole.js';
import { outputFolder } from '../agent/output.js';
import type { RecordedEpisode } from '../episode.js';
import type { RunOptions } from '../open-run.js';
import { checkLabels } from '../set-up.js';
import { call, callOnce, findLeague, type LeagueLink, patiently, request, unreachable } from './client.js';
import type { AttemptRequest, AttemptView } from './protocol.js';

export interface LeagueOptions {
  /** The league's URL. `rubric` is then the name of one of its rubrics, and `key` one that it has admitted. */
  league: string;
}

export interface Entered {
  link: LeagueLink;
  attempt: AttemptView;
}

export interface RecordedInLeague {
  out: string;
  episodes: RecordedEpisode[];
  /** Which of the entrant's attempts it was, from 1. */
  attempt: number;
  /** The league's public sheet, once every episode has been played. */
  sheet?: Sheet;
  /** The URL of the run's page, once it has a sheet. */
  page?: string;
  /** Whether `out` has the sheet in place of the run. */
  hasHeldOut: boolean;
}

/** The league chooses what is played, and how it is timed and sealed. */
const THE_LEAGUES = ['games', 'tags', 'seeds', 'video', 'witnessed', 'idleTimeout', 'totalTimeout', 'allowRead', 'id'];
const POLL_MS = 400;

const receiptFile = (out: string) => join(outputFolder(out), 'receipt.json');
const isEmpty = (folder: string) => !existsSync(folder) || readdirSync(folder).every(isLitter);

async function findAttempt(link: LeagueLink, id = 'latest'): Promise<AttemptView | null> {
  return call<AttemptView>(link, 'GET', `/api/attempts/${id}`).catch((error: unknown) => {
    if (error instanceof UsageError && error.code === 'not-found') return null;
    throw error;
  });
}

/** The attempt that was begun with this `out`. */
async function attemptOf(link: LeagueLink, out: string): Promise<AttemptView | null> {
  const file = receiptFile(out);
  if (!existsSync(file)) return null;
  const { receipt } = openSeal(readFileSync(file, 'utf8'), ['receipt'], file).predicate;
  return findAttempt(link, encodeURIComponent(String(receipt?.id)));
}

const postponed = ({ number }: AttemptView) =>
  new UsageError(`The league cannot host a game of your attempt ${number} just now, and has postponed it.`, {
    code: 'unavailable',
    hint: (option) => `Tell its operator, and go on later with ${option('resume')}. You may start another meanwhile.`,
  });

/** The error to give for a failure in play, which says so where the league knows that the fault is its own. */
export async function explained({ link, attempt }: Entered, error: unknown): Promise<unknown> {
  if (!(error instanceof UsageError) || error.code !== 'unavailable') return error;
  const now = await callOnce<AttemptView>(link, `/api/attempts/${attempt.id}`).catch(() => null);
  return now?.isPostponed ? postponed(now) : error;
}

async function waitFor({ link, attempt }: Entered, isDone: (now: AttemptView) => boolean): Promise<AttemptView> {
  for (let waitMs = POLL_MS / 8; ; waitMs = Math.min(1.5 * waitMs, POLL_MS)) {
    const now = await call<AttemptView>(link, 'GET', `/api/attempts/${attempt.id}`);
    if (isDone(now)) return now;
    await sleep(waitMs);
  }
}

/** Whether the entrant must see to it, or wait for it, before starting another. */
const isOwed = ({ episodes, isPostponed }: AttemptView) => !isPostponed && episodes.some(({ result }) => !result);

function checkSame(attempt: AttemptView, asked: Omit<AttemptRequest, 'token'>, { name }: RunOptions): void {
  const { rubric, pace, timing, origin, agent } = attempt;
  const change = [
    origin !== asked.origin && (origin === 'human' ? 'a person' : 'an agent'),
    timing !== asked.timing && 'another kind of connection',
    asked.pace !== undefined && asked.pace !== pace && `the pace ${pace}`,
    asked.rubric !== undefined && ![rubric.name, rubric.digest].includes(asked.rubric) && `the rubric ${rubric.name}`,
    name !== undefined && name !== agent.name && `the name ${agent.name}`,
  ].find((each) => each !== false);
  if (!change) return;
  throw new UsageError(`Cannot go on with attempt ${attempt.number}: it was started with ${change}.`, {
    code: 'conflict',
  });
}

/** Starts an attempt, or with `resume` finds the one to go on with. @throws UsageError, before an attempt is spent. */
export async function enterLeague(
  options: RunOptions & LeagueOptions,
  { defaultName, ...manner }: Pick<AttemptRequest, 'timing' | 'origin'> & { defaultName: string },
): Promise<Entered> {
  const { out, pace, rubric, resume, name = defaultName, model, harness, hardware, onNotice } = options;
  const astray = Object.entries(options).find(([each, value]) => THE_LEAGUES.includes(each) && value);
  if (astray) throw new UsageError((option) => `${option(astray[0])} is not for a league, which sets its own rules.`);
  if (typeof rubric === 'object') throw new UsageError("A league's rubric is given by its name.");
  if (pace !== undefined) parsePace(pace);
  checkLabels(options);
  const asked = { agent: { name, model, harness, hardware }, rubric, pace, ...manner };
  const link = await findLeague(options.league, loadKey(options.key, onNotice));
  const last = await findAttempt(link);
  const own = resume ? await attemptOf(link, out) : null;
  if (!isEmpty(out) && own?.state !== 'verified') {
    const hint = (option: OptionNamer) => `Choose another ${option('out')}.`;
    throw new UsageError(`${out} is already in use.`, { code: 'conflict', hint });
  }
  try {
    makeFolder(out);
    makeFolder(outputFolder(out), 0o700);
  } catch (error) {
    throw cannotWrite(out, error);
  }

  let attempt = own ?? (resume && last?.state === 'open' ? last : null);
  if (attempt) checkSame(attempt, asked, options);
  else if (last?.state === 'open' && isOwed(last)) {
    const hint = (option: OptionNamer) => `Go on with ${option('resume')}, or give it up with \`tickproof forfeit\`.`;
    throw new UsageError(`Your attempt ${last.number} is still open.`, { code: 'conflict', hint });
  } else if (last && isOwed(last)) {
    onNotice?.(`Waiting for the league to close your attempt ${last.number}.`);
    await waitFor({ link, attempt: last }, (now) => !isOwed(now));
  }
  const json = { token: randomBytes(16).toString('hex'), ...asked };
  attempt ??= await call<AttemptView>(link, 'POST', '/api/attempts', { json });
  writeWhole(receiptFile(out), attempt.receipt);
  const rule = `It counts, and may take ${Number((link.attemptSeconds / 3600).toFixed(2))} h in all.`;
  onNotice?.(`This is your attempt ${attempt.number}, under ${attempt.rubric.name} at ${attempt.pace}. ${rule}`);
  return { link, attempt };
}

/** The places of the episodes that are still to be played. */
export function unplayed({ state, episodes }: AttemptView): number[] {
  return state === 'open' ? episodes.flatMap(({ result }, place) => (result ? [] : place)) : [];
}

async function downloadRun({ link, attempt }: Entered, out: string): Promise<void> {
  // Beside `out`, so that the run can be moved into place whole.
  const scratch = makeScratch(outputFolder(out));
  try {
    const zip = join(scratch.path, 'run.zip');
    await patiently(async () => {
      const body = await request(link, 'GET', `/api/attempts/${attempt.id}/run.zip`);
      await pipeline(body, createWriteStream(zip)).catch((error: Error) => {
        throw 'path' in error || 'errno' in error ? cannotWrite(zip, error) : unreachable(link.url, error);
      });
    });
    const files = filesOf({ path: zip, entries: (await listZip(zip, "The league's run")).entries });
    const promised = openSeal(attempt.receipt, ['receipt'], receiptFile(out)).subjects.get(MANIFEST);
    if ((await files.digest(MANIFEST)) !== promised) {
      throw new UsageError(`The league's run is not the one that its receipt, ${receiptFile(out)}, promised.`);
    }
    for (const name of files.sizes.keys()) {
      const file = join(scratch.path, 'run', name);
      makeFolder(dirname(file));
      await pipeline(files.stream(name), createWriteStream(file));
    }
    if (isEmpty(out)) moveFolder(join(scratch.path, 'run'), out);
  } finally {
    scratch.remove();
  }
}

/** Waits for the league's verdict, and puts its run in `out`, or with held-out games its public sheet. */
export async function collect(entered: Entered, out: string): Promise<RecordedInLeague> {
  const attempt = await waitFor(entered, ({ state, isPostponed }) => state === 'verified' || isPostponed);
  if (attempt.isPostponed) throw postponed(attempt);
  const { id, number, hasHeldOut, episodes } = attempt;
  const { link } = entered;
  const path = `/api/attempts/${id}/sheet`;
  const { sheet, seal, page } = await call<{ sheet: string; seal: string; page: string }>(link, 'GET', path);
  const folder = hasHeldOut ? out : outputFolder(out);
  writeAllWhole([
    [join(folder, 'sheet.json'), sheet],
    [join(folder, 'sheet.seal.json'), seal],
  ]);
  if (!hasHeldOut) await downloadRun(entered, out);
  const results = episodes.flatMap(({ result }) => result ?? []);
  return {
    out,
    episodes: results,
    attempt: number,
    hasHeldOut,
    sheet: parseJson(sheet, validate, "The league's sheet"),
    page: link.url + page,
  };
}

/** Gives up the entrant's open attempt, whose remaining games the league plays with no input. @throws UsageError */
export async function forfeitAttempt(options: LeagueOptions & Pick<RunOptions, 'key' | 'onNotice'>): Promise<number> {
  const link = await findLeague(options.league, loadKey(options.key, options.onNotice));
  const last = await findAttempt(link);
  if (last?.state !== 'open') throw new UsageError('You have no open attempt.', { code: 'not-found' });
  await call(link, 'POST', `/api/attempts/${last.id}/forfeit`);
  return last.number;
}
