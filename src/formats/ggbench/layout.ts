import { compareText, isSeed } from '../../model/cell.js';
import type { Files } from '../../model/files.js';
import { foldersWith } from '../../store/source.js';
import { ALL_GAMES } from './suites.js';

export const ENGINE = 'ggbench';

export const SUBMISSION = 'submission.json';
export const REPORT = 'report.md';
export const LEDGER = 'events.jsonl';
export const RESULT = 'result.json';

export function frameFile(folder: string, step: number): string {
  return `${folder}frames/${String(step).padStart(4, '0')}.png`;
}

/** Whether a path from an episode's folder is one that the benchmark writes. */
export function isEpisodeFile(path: string): boolean {
  return path === LEDGER || path === RESULT || /^frames\/\d{4,}\.png$/.test(path);
}

/** The cell in the name of a folder that is called `<game>-<seed>`, for one of the benchmark's games. */
export function cellNamed(folder: string): { game: string; seed: string } | undefined {
  const [, game = '', seed = ''] = /(?:^|\/)([a-z][a-z0-9-]{0,99})-(\d+)\/$/.exec(folder) ?? [];
  return ALL_GAMES.includes(game) && isSeed(seed) ? { game, seed } : undefined;
}

/** The folders that hold an episode, or what is left of one. */
export function episodeFolders(files: Files): string[] {
  const hasCompany = (folder: string) => files.sizes.has(folder + RESULT) || files.sizes.has(frameFile(folder, 0));
  const named = foldersWith(files, LEDGER, frameFile('', 0)).filter(cellNamed);
  return [...new Set([...named, ...foldersWith(files, LEDGER).filter(hasCompany)])].sort(compareText);
}
