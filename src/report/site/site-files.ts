import { remembered } from '../../model/collections.js';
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
import {
  AGENTS,
  ASSETS,
  FRONT,
  GAMES,
  pacesPath,
  RANKINGS,
  REPORT_CSV,
  REPORT_JSON,
  rootFrom,
  runPaths,
} from './paths.js';
import { MOST_ROWS, rankingPage } from './ranking-page.js';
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

type Maker = () => Promise<string>;

/** What makes each file, by its path from the site's root. */
export type SiteFiles = ReadonlyMap<string, Maker>;

/** The site's files in parts, each after what their paths start with. A part is listed only when it is asked for. */
function partsOf({ report, title = DEFAULT_TITLE, detailsOf }: SiteSource) {
  const site = outlineOf(report, title);
  function page(path: string, make: (place: Place) => Content | Promise<Content>): [string, Maker] {
    const place = { site, root: rootFrom(path) };
    return [path, async () => framed(place, await make(place))];
  }
  async function shownOf(run: ReportRun): Promise<RunDetails> {
    const details = await detailsOf(run);
    return { ...details, sheet: publicSheet(details.sheet) };
  }

  function* common(): Generator<[string, Maker]> {
    for (const name of SITE_ASSETS) yield [ASSETS + name, async () => builtAsset(name)];
    for (const [path, make] of galleryAssets(site.gallery)) yield [path, async () => make()];
    for (const [path, make] of galleryPages(site.gallery)) yield page(path, () => ({ ...make(), part: 'Gallery' }));
    yield [REPORT_JSON, () => formatReport(report, 'json')];
    yield [REPORT_CSV, () => formatReport(report, 'csv')];
  }
  function* runs(): Generator<[string, Maker]> {
    for (const entry of site.contests.flatMap(({ entries }) => entries.flatMap(pagesOf))) {
      const paths = runPaths(entry.run);
      yield [paths.sheet, async () => formatJson((await shownOf(entry.run)).sheet)];
      yield page(paths.page, async (place) => runPage(place, entry, await shownOf(entry.run)));
    }
  }
  function* agents(): Generator<[string, Maker]> {
    for (const [path, entries] of site.agents()) yield page(path, (place) => agentPage(place, entries));
  }
  function* rankings(): Generator<[string, Maker]> {
    for (const suite of site.suites.values()) {
      for (const game of suite.games) yield page(game.path, (place) => gamePage(place, suite, game));
      if (suite.rubric && suite.paces.length > 0)
        yield page(pacesPath(suite.rubric), (place) => pacesPage(place, suite));
      for (const contest of suite.contests) {
        const { paths, entries } = contest;
        yield page(paths.scores, (place) => scoresPage(place, contest));
        yield page(paths.compare, (place) => comparePage(place, contest));
        if (entries.length > MOST_ROWS) yield page(paths.whole, (place) => rankingPage(place, contest, Infinity));
        yield page(paths.ranking, (place) => rankingPage(place, contest));
      }
    }
    yield page(RANKINGS, rankingsPage);
    yield page(AGENTS, agentsPage);
    yield page(GAMES, gamesPage);
    yield page(FRONT, (place) => (site.front ? rankingPage(place, site.front) : rankingsPage(place)));
  }
  return [
    ['', common],
    ['runs/', runs],
    ['agents/', agents],
    ['', rankings],
  ] as const;
}

/** The whole site but its replays and bundles. No file is made until it is asked for, and the front page is last. */
export function siteFiles(source: SiteSource): SiteFiles {
  return new Map(partsOf(source).flatMap(([, list]) => [...list()]));
}

/** Looks a path up as `siteFiles` does. The pages of runs and of agents are not listed until one is asked for. */
export function siteLookup(source: SiteSource): (path: string) => Maker | undefined {
  const parts = partsOf(source).map(([start, list]) => ({ start, files: remembered(() => new Map(list())) }));
  return (path) =>
    parts
      .find(({ start, files }) => path.startsWith(start) && files().has(path))
      ?.files()
      .get(path);
}
