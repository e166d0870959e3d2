// Where each page is, from the site's root. People link to these, so a page keeps its path for as long as it exists.
import { hash } from 'node:crypto';
import type { Board, ReportRun } from '../../model/generated/report.js';
import { type Agent, agentKey, contestKey } from '../labels.js';

/** Long enough that a stranger cannot choose a name which takes another's page. */
const FINGERPRINT_DIGITS = 20;
const fingerprint = (identity: string) => hash('sha256', identity).slice(0, FINGERPRINT_DIGITS);

/** A name that every file system and URL takes, whatever the words are. */
function safeName(words: string, identity: string): string {
  const readable = words.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return [readable.join('-').slice(0, 24).replace(/-$/, ''), fingerprint(identity)].filter(Boolean).join('-');
}

export const FRONT = 'index.html';
export const RANKINGS = 'rankings.html';
export const AGENTS = 'agents.html';
export const GAMES = 'games.html';
export const REPORT_JSON = 'report.json';
export const REPORT_CSV = 'report.csv';
export const ASSETS = 'assets/';

export function contestPaths(board: Board) {
  const folder = `rankings/${safeName(`${board.rubric?.name ?? ''} ${board.pace ?? ''}`, contestKey(board))}`;
  return {
    ranking: `${folder}/index.html`,
    whole: `${folder}/all.html`,
    scores: `${folder}/scores.html`,
    compare: `${folder}/compare.html`,
  };
}

export const pacesPath = ({ name, digest }: NonNullable<Board['rubric']>) => `paces/${safeName(name, digest)}.html`;

export const agentPath = (agent: Agent) => `agents/${safeName(agent.agent, agentKey(agent))}.html`;

export const gamePath = (rubric: Board['rubric'], game: string) =>
  `games/${safeName(game, JSON.stringify([rubric?.digest, game]))}.html`;

/** Where a game's first episode is on a run's page. */
export const gameAnchor = (game: string) => `game-${game.replace(/[^\w-]/g, '_')}`;

export function runPaths({ id }: Pick<ReportRun, 'id'>) {
  const name = id.slice(0, FINGERPRINT_DIGITS);
  return {
    name,
    page: `runs/${name}/index.html`,
    sheet: `runs/${name}/public-sheet.json`,
    bundle: `runs/${name}/bundle.zip`,
    rubric: `runs/${name}/rubric.json`,
    replay: (episode: string) => `runs/${name}/${safeName(episode, episode)}.html`,
  };
}

export type RunPaths = ReturnType<typeof runPaths>;

/** The way back to the root. Links are relative, so that the site works under any prefix, and from a disk. */
export const rootFrom = (path: string) => '../'.repeat(path.split('/').length - 1);
