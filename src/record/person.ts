import { once } from 'node:events';
import { UsageError } from '../model/errors.js';
import { aliasOf, shownName } from '../model/rubric.js';
import { revealing, withholding } from '../model/withheld.js';
import { loadRubric } from '../rubric/find.js';
import type { RubricSource } from '../rubric/source.js';
import { gamesToShow, listedIn } from '../web/gallery/choose.js';
import { GALLERY } from '../web/gallery/paths.js';
import type { GameResult, RunView } from '../web/play/protocol.js';
import { browser } from './connections/browser/connection.js';
import { galleryFiles, RUN_PAGE } from './connections/browser/pages.js';
import type { PageServer } from './connections/browser/server.js';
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

const PERSON = { identity: 'a person', defaultName: 'person' };

// A program that imports the library for something else does not pay for these.
const loadServer = () => import('./connections/browser/server.js');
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

async function playCells(run: ActiveRun, tab: Tab, hasGallery: boolean, announce: () => void, options: PlayOptions) {
  const { rubric, specs, pace } = run;
  const hiding = <T>({ game }: CellSpec, work: () => T | Promise<T>) => withholding(aliasOf(rubric, game), work);
  const results: (RecordedEpisode | null)[] = [];
  for (const spec of specs) results.push(await hiding(spec, () => settled(run, spec)));
  function view(): RunView {
    const games = specs.map(({ game }, at) => ({ name: shownName(rubric, game), result: resultOf(results[at]) }));
    return { player: run.writer.manifest.agent.name, rubric: rubric.name, pace, hasGallery, games };
  }

  const waiting = [...specs.entries()].filter(([at]) => !results[at]);
  if (waiting.length > 0) announce();
  for (const [index, [at, spec]] of waiting.entries()) {
    // The next episode is not begun until it is asked for, so a person who stops between games interrupts nothing.
    if (index > 0) await once(tab, 'next');
    tab.begin(view(), at);
    const episode = await hiding(spec, () => playCell(run, spec, tab));
    const left = waiting.length - index - 1;
    results[at] = episode;
    tab.update({ run: view(), stage: left > 0 ? 'ended' : 'done' });
    options.onEpisode?.(episode, specs.length - left, specs.length);
  }
  return results.filter((episode) => episode !== null);
}

/** Lets a person play a rubric's cells in a browser, and writes a sealed run whose origin is `human`. @throws UsageError */
export async function play(options: PlayOptions): Promise<Recorded> {
  const [{ servePages }, { Tab }] = await Promise.all([loadServer(), loadTab()]);
  const tab = new Tab();
  const files = new Map([RUN_PAGE]);
  // The port is taken first, so that a busy one leaves no run behind.
  const server = await servePages({ port: options.port, files, onSocket: (socket) => tab.take(socket) });
  try {
    const run = await openRun(options, PERSON);
    const gallery = gamesToShow(listedIn(run.rubric));
    for (const [path, make] of galleryFiles(gallery, { hasRun: true })) files.set(path, make);
    tab.on('closed', () => {
      if (tab.stage !== 'playing' || run.pace.mode !== 'clock') return;
      options.onNotice?.(`The tab has closed, and the clock runs on. The game is at ${server.url}`);
    });
    const announce = () => options.onReady(server.url);
    const episodes = await revealing(options, () => playCells(run, tab, gallery.length > 0, announce, options));
    return { out: options.out, episodes };
  } finally {
    await server.close();
  }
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
