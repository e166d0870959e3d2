import type { Report, ReportRun } from '../../model/generated/report.js';
import { formatJson } from '../../model/json.js';
import { galleryAssets, galleryPages } from '../../web/gallery/pages.js';
import { builtAsset } from '../../web/ui/page.js';
import { formatReport } from '../formats.js';
import { publicSheet } from '../public-sheet.js';
import { agentPage } from './agent-page.js';
import { type Content, framed, type Place, SITE_ASSETS } from './frame.js';
import { gamePage } from './game-page.js';
import { agentsPage, gamesPage, rankingsPage } from './list-pages.js';
import { outlineOf, pagesOf } from './outline.js';
import { AGENTS, ASSETS, FRONT, GAMES, pacesPath, RANKINGS, REPORT_CSV, REPORT_JSON, rootFrom } from './paths.js';
import { rankingPage } from './ranking-page.js';
import { type RunDetails, runPage } from './run-page.js';
import { comparePage, pacesPage, scoresPage } from './score-pages.js';

export const DEFAULT_TITLE = 'tickproof';

export interface SiteSource {
  report: Report;
  /** The site's name, at the top of every page. */
  title?: string;
  /** It is asked only when that run's page or sheet is made. */
  detailsOf(run: ReportRun): RunDetails | Promise<RunDetails>;
}

/** What makes each file, by its path from the site's root. */
export type SiteFiles = ReadonlyMap<string, () => Promise<string>>;

/** The whole site but its replays and bundles. No file is made until it is asked for, and the front page is last. */
export function siteFiles({ report, title = DEFAULT_TITLE, detailsOf }: SiteSource): SiteFiles {
  const site = outlineOf(report, title);
  const files = new Map<string, () => Promise<string>>();
  function page(path: string, make: (place: Place) => Content | Promise<Content>): void {
    const place = { site, root: rootFrom(path) };
    files.set(path, async () => framed(place, await make(place)));
  }
  async function shownOf(run: ReportRun): Promise<RunDetails> {
    const details = await detailsOf(run);
    return { ...details, sheet: publicSheet(details.sheet) };
  }

  for (const name of SITE_ASSETS) files.set(ASSETS + name, async () => builtAsset(name));
  for (const [path, make] of galleryAssets(site.gallery)) files.set(path, async () => make());
  for (const [path, make] of galleryPages(site.gallery)) page(path, () => ({ ...make(), part: 'Gallery' }));
  files.set(REPORT_JSON, () => formatReport(report, 'json'));
  files.set(REPORT_CSV, () => formatReport(report, 'csv'));
  for (const entry of site.entries.flatMap(pagesOf)) {
    files.set(entry.paths.sheet, async () => formatJson((await shownOf(entry.run)).sheet));
    page(entry.paths.page, async (place) => runPage(place, entry, await shownOf(entry.run)));
  }
  for (const [path, entries] of site.agents) page(path, (place) => agentPage(place, entries));
  for (const suite of site.suites.values()) {
    for (const game of suite.games) page(game.path, (place) => gamePage(place, suite, game));
    if (suite.rubric && suite.paces.length > 0) page(pacesPath(suite.rubric), (place) => pacesPage(place, suite));
    for (const contest of suite.contests) {
      page(contest.paths.scores, (place) => scoresPage(place, contest));
      page(contest.paths.compare, (place) => comparePage(place, contest));
      page(contest.paths.ranking, (place) => rankingPage(place, contest));
    }
  }
  page(RANKINGS, rankingsPage);
  page(AGENTS, agentsPage);
  page(GAMES, gamesPage);
  page(FRONT, (place) => (site.front ? rankingPage(place, site.front) : rankingsPage(place)));
  return files;
}
