// Ranks the league's runs and makes its pages, away from the thread that carries players' sockets.
import { hash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { move, transferableSymbol, valueSymbol, workerData } from 'piscina';
import type { ReportRun } from '../../model/generated/report.js';
import type { TrustFile } from '../../model/generated/trust.js';
import { mayBundle, replayableOn } from '../../publish/may-publish.js';
import { runPaths } from '../../report/site/paths.js';
import { type SiteFiles, siteFiles } from '../../report/site/site-files.js';
import { publicDisputes } from '../disputes/disputes.js';
import { openLeague, type Places } from '../folder.js';
import { currentRevision } from '../runs.js';
import { disputesSection } from './disputes-section.js';
import { type RowGrading, type Standings, standingsOf } from './standings.js';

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

const { folder, places }: PagesData = workerData;
const { db, settings } = await openLeague(folder, places);
let under: { trust: string; update: ReturnType<typeof standingsOf> } | undefined;
let site: { revision: number; files: SiteFiles; rows: Map<string, string>; standings: Standings } | undefined;

async function siteAt({ revision, trust }: PageJob) {
  if (under?.trust !== trust) {
    under = { trust, update: standingsOf(db, JSON.parse(trust) as TrustFile) };
    site = undefined;
  }
  if (site && site.revision >= revision) return site;
  // Requests that wait behind this one then need no ranking of their own.
  const latest = await currentRevision(db);
  const standings = await under.update();
  async function detailsOf({ id }: ReportRun) {
    const { run, rubric, sheet } = await standings.gradingOf(id);
    const disputes = await publicDisputes(db, run, rubric, () => sheet);
    const replays = new Set(replayableOn(sheet).map((episode) => episode.id));
    return { sheet, replays, hasBundle: mayBundle(sheet), more: () => disputesSection(disputes) };
  }
  const files = siteFiles({ report: standings.report, title: settings.title, detailsOf });
  site = { revision: latest, files, standings, rows: new Map(standings.rows.map((id) => [runPaths({ id }).name, id])) };
  return site;
}

/** Its bytes are handed over, since a copy of a large report would hold the other thread up. */
function packed(text: string) {
  const plain = new TextEncoder().encode(text);
  const page: Page = { tag: hash('sha256', plain, 'base64url'), plain, gzipped: new Uint8Array(gzipSync(plain)) };
  return move({ [transferableSymbol]: [plain.buffer, page.gzipped.buffer], [valueSymbol]: page });
}

export default async function answer(job: PageJob): Promise<unknown> {
  const { files, rows, standings } = await siteAt(job);
  const make = files.get(job.path);
  if (make) return packed(await make());
  const id = rows.get(job.path.split('/')[1] ?? '');
  if (id === undefined) return null;
  const grading = await standings.gradingOf(id);
  const { bundle, replay } = runPaths({ id });
  const isReplay = replayableOn(grading.sheet).some((episode) => replay(episode.id) === job.path);
  return isReplay || (job.path === bundle && mayBundle(grading.sheet)) ? grading : null;
}
