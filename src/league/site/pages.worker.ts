// Ranks the league's runs and makes its pages, away from the thread that carries players' sockets.
import { hash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { move, transferableSymbol, valueSymbol, workerData } from 'piscina';
import { remembered } from '../../model/collections.js';
import type { ReportRun } from '../../model/generated/report.js';
import type { TrustFile } from '../../model/generated/trust.js';
import { formatJson } from '../../model/json.js';
import { gamesOf, isReplayed } from '../../model/rubric.js';
import { mayBundle, replayableOn } from '../../publish/may-publish.js';
import { runPaths } from '../../report/site/paths.js';
import { siteLookup } from '../../report/site/site-files.js';
import { publicDisputes } from '../disputes/disputes.js';
import { openLeague } from '../folder.js';
import type { League } from '../league.js';
import type { Places } from '../places.js';
import { findRubric } from '../rubrics.js';
import { currentRevision } from '../runs.js';
import { disputesSection } from './disputes-section.js';
import { runView } from './run-views.js';
import { type RowGrading, standingsOf } from './standings.js';

export interface PagesData {
  folder: string;
  places: Places;
}

export interface PageJob {
  path: string;
  /** The page is to show at least this revision of the board. */
  revision: number;
  /** The trust file, as JSON. */
  trust: string;
}

export interface Page {
  tag: string;
  plain: Uint8Array<ArrayBuffer>;
  gzipped: Uint8Array<ArrayBuffer>;
}

/** A page, or the row whose replay or bundle the path names, or null for a path that the site does not have. */
export type PageAnswer = Page | RowGrading | null;

/** It takes half the time of the usual level, for a few more bytes. */
const GZIP_LEVEL = 3;

const { folder, places }: PagesData = workerData;
let opened: (League & { standings(): ReturnType<typeof standingsOf> }) | undefined;
let site: (Omit<PageJob, 'path'> & { makerOf: ReturnType<typeof siteLookup> }) | undefined;

/** A job opens it, since a thread that fails as it starts would leave the jobs that wait for it unanswered. */
async function open() {
  if (opened) return opened;
  const league = await openLeague(folder, places);
  opened = { ...league, standings: remembered(() => standingsOf(league)) };
  return opened;
}

/** Only a rubric of public arcade games, which tells nothing of the operator's machine or of how a save is read. */
async function publicRubric({ rubric: digest, sheet }: RowGrading) {
  const { rubric } = await findRubric(await open(), digest);
  const isPlain = gamesOf(rubric).every(
    ([, rules]) => isReplayed(rules) && rules.engine === 'arcade' && !rules.heldOut,
  );
  return isPlain && mayBundle(sheet) ? rubric : undefined;
}

async function detailsOf({ id }: ReportRun) {
  const { db, standings } = await open();
  const grading = (await standings().gradingOf(id)) as RowGrading;
  const { run, rubric, sheet } = grading;
  const judgedBy = { trust: 'trust.json', rubric: (await publicRubric(grading)) && runPaths({ id }).rubric };
  const disputes = await publicDisputes(db, run, rubric, () => sheet);
  const replays = new Set(replayableOn(sheet).map((episode) => episode.id));
  return { sheet, replays, hasBundle: mayBundle(sheet), judgedBy, more: () => disputesSection(disputes) };
}

async function siteAt({ revision, trust }: PageJob) {
  if (site && site.revision >= revision && site.trust === trust) return site;
  site = undefined;
  const { db, settings, standings } = await open();
  // Requests that wait behind this one then need no ranking of their own.
  const latest = await currentRevision(db);
  const report = await standings().report(JSON.parse(trust) as TrustFile);
  site = { revision: latest, trust, makerOf: siteLookup({ report, title: settings.title, detailsOf }) };
  return site;
}

/** Its bytes are handed over, since a copy of a large report would hold the other thread up. */
function packed(text: string) {
  const plain = new TextEncoder().encode(text);
  const page: Page = {
    tag: hash('sha256', plain, 'base64url'),
    plain,
    gzipped: new Uint8Array(gzipSync(plain, { level: GZIP_LEVEL })),
  };
  return move({ [transferableSymbol]: [plain.buffer, page.gzipped.buffer], [valueSymbol]: page });
}

export default async function answer(job: PageJob): Promise<unknown> {
  const make = (await siteAt(job)).makerOf(job.path);
  if (make) return packed(await make());
  const name = /^runs\/([0-9a-f]{20})\//.exec(job.path)?.[1];
  const { standings } = await open();
  const grading = name && (await standings().gradingOf(name));
  if (!grading) return null;
  const { bundle, replay, rubric } = runPaths({ id: grading.row });
  const rules = job.path === rubric && (await publicRubric(grading));
  if (rules) return packed(formatJson(rules));
  const isReplay = replayableOn(grading.sheet).some((episode) => replay(episode.id) === job.path);
  return isReplay || (job.path === bundle && mayBundle(grading.sheet)) ? grading : null;
}

/** The answer to `/api/runs/ID`. */
export const describeRun = async (run: string): Promise<unknown> =>
  packed(JSON.stringify(await runView((await open()).db, run)));

export const save = async () => (await open()).standings().save();
