import { once } from 'node:events';
import { UsageError } from '../model/errors.js';
import { aliasOf, shownName } from '../model/rubric.js';
import { revealing, withholding } from '../model/withheld.js';
import { loadRubric } from '../rubric/find.js';
import type { RubricSource } from '../rubric/source.js';
import { gamesToShow, listedIn } from '../web/gallery/choose.js';
import { GALLERY } from '../web/gallery/paths.js';
import type { GameResult, RunView } from '../web/play/protocol.js';
import type { PageServer } from '../web/serve-pages.js';
import { browser } from './connections/browser/connection.js';
import { galleryFiles, RUN_PAGE } from './connections/browser/pages.js';
import type { Tab } from './connections/browser/tab.js';
import { neverStarted, type RecordedEpisode, recordEpisode, settled, shownId } from './episode.js';
import type { CellSpec } from './hosts/table.js';
import { openJournal } from './journal.js';
import { type ActiveRun, openRun, type RunOptions } from './open-run.js';
import { playEpisode } from './play.js';
import { endOf, prepareJob } from './players.js';
import type { Recorded, RecordOptions } from './record.js';

export interface PlayOptions
  extends Omit<RunOptions, 'witnessed' | 'model' | 'harness'>,
    Pick<RecordOptions, 'onEpisode'> {
  /** The default is any that is free. */
  port?: number;
  /** Gets the page's address, if there is anything left to play. Whoever has it can play. */
  onReady(url: string): void;
}

export const PERSON = { identity: 'a person', defaultName: 'person' };

// A program that imports the library for something else does not pay for these.
const loadServer = () => import('../web/serve-pages.js');
const loadTab = () => import('./connections/browser/tab.js');

function resultOf(episode: RecordedEpisode | null | undefined): GameResult | null {
  if (!episode) return null;
  const { outcome, score, seconds, ended } = episode;
  return { outcome: neverStarted(ended) ? 'not-started' : seconds === undefined ? outcome : 'played', score };
}

function playCell(run: ActiveRun, spec: CellSpec, tab: Tab): Promise<RecordedEpisode> {
  return recordEpisode(run, spec, async (episode) => {
    const job = await prepareJob(run, spec, episode, browser.timing);
    const played = await playEpisode(
      { ...job, agent: { via: 'browser', tab } },
      openJournal(episode.writer),
      run.engine,
    );
    return { ...endOf(played, episode, shownId(run, spec)), origin: 'human' };
  });
}

interface Page {
  tab: Tab;
  url: string;
  /** What the page's server serves, to which more may be added. */
  files: Map<(typeof RUN_PAGE)[0], (typeof RUN_PAGE)[1]>;
}

/** Serves the page for as long as `work` lasts. The port is taken first, so that a busy one leaves no run behind. */
export async function withPage<T>({ port }: PlayOptions, work: (page: Page) => Promise<T>): Promise<T> {
  const [{ servePages }, { Tab }] = await Promise.all([loadServer(), loadTab()]);
  const tab = new Tab();
  const files = new Map([RUN_PAGE]);
  const server = await servePages({ port, files, onSocket: (socket) => tab.take(socket) });
  try {
    return await work({ tab, url: server.url, files });
  } finally {
    await server.close();
  }
}

/** Leads a person through the games that have no result yet, whoever hosts them. */
export async function playInTurn(
  { tab, url }: Page,
  run: Omit<RunView, 'games'>,
  games: readonly { name: string; result: RecordedEpisode | null }[],
  playOne: (at: number) => Promise<RecordedEpisode>,
  options: PlayOptions,
): Promise<RecordedEpisode[]> {
  const results = games.map(({ result }) => result);
  const view = (): RunView => ({
    ...run,
    games: games.map(({ name }, at) => ({ name, result: resultOf(results[at]) })),
  });
  tab.on('closed', () => {
    if (tab.stage !== 'playing' || run.pace.mode !== 'clock') return;
    options.onNotice?.(`The tab has closed, and the clock runs on. The game is at ${url}`);
  });

  const waiting = [...games.keys()].filter((at) => !results[at]);
  if (waiting.length > 0) options.onReady(url);
  for (const [index, at] of waiting.entries()) {
    // The next episode is not begun until it is asked for, so a person who stops between games interrupts nothing.
    if (index > 0) await once(tab, 'next');
    tab.begin(view(), at);
    const episode = await playOne(at);
    const left = waiting.length - index - 1;
    results[at] = episode;
    tab.update({ run: view(), stage: left > 0 ? 'ended' : 'done' });
    options.onEpisode?.(episode, games.length - left, games.length);
  }
  return results.filter((episode) => episode !== null);
}

async function playCells(run: ActiveRun, page: Page, options: PlayOptions): Promise<RecordedEpisode[]> {
  const { rubric, specs, pace, writer } = run;
  const hiding = <T>({ game }: CellSpec, work: () => T | Promise<T>) => withholding(aliasOf(rubric, game), work);
  const gallery = gamesToShow(listedIn(rubric));
  for (const [path, make] of galleryFiles(gallery, { hasRun: true })) page.files.set(path, make);
  const games = [];
  for (const spec of specs) {
    games.push({ name: shownName(rubric, spec.game), result: await hiding(spec, () => settled(run, spec)) });
  }
  function playOne(at: number): Promise<RecordedEpisode> {
    const spec = specs[at] as CellSpec;
    return hiding(spec, () => playCell(run, spec, page.tab));
  }
  const view = { player: writer.manifest.agent.name, rubric: rubric.name, pace, hasGallery: gallery.length > 0 };
  return playInTurn(page, view, games, playOne, options);
}

/** Lets a person play a rubric's cells in a browser, and writes a sealed run whose origin is `human`. @throws UsageError */
export function play(options: PlayOptions): Promise<Recorded> {
  return withPage(options, async (page) => {
    const run = await openRun(options, PERSON);
    return { out: options.out, episodes: await revealing(options, () => playCells(run, page, options)) };
  });
}

/** Serves the gallery alone, which records nothing. @throws UsageError */
export async function serveGallery({
  port,
  rubric = 'arcade',
}: {
  port?: number;
  rubric?: RubricSource;
} = {}): Promise<PageServer> {
  const loaded = loadRubric(rubric).rubric;
  const games = gamesToShow(listedIn(loaded));
  if (games.length === 0)
    throw new UsageError(`The rubric ${loaded.name} has no public game of the arcade.`, { code: 'not-found' });
  const { servePages } = await loadServer();
  const server = await servePages({ port, files: new Map(galleryFiles(games, { hasRun: false })) });
  return { ...server, url: server.url + GALLERY };
}
