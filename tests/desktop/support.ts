import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { freezeAs } from '../../src/rubric/freeze.js';
import { isRunning, newPath } from '../record/support.js';
import { ROOT } from '../support/cli.js';
import { readJson } from '../support/runs.js';

export const GAME = fileURLToPath(new URL('game.cjs', import.meta.url));

const rung = (name, atLeast) => ({ name, points: 50, when: { file: 'save', path: '$.points', atLeast } });
export const BY_SAVE = {
  evidence: 'saves',
  files: { save: { format: 'json', globs: ['save.json'] } },
  ladder: [rung('one', 1), rung('two', 2)],
};

/** The rules of the stand-in game. */
export function standIn({ desktop = {}, ...more } = {}, grading = BY_SAVE) {
  const read = [dirname(GAME), join(ROOT, 'node_modules')];
  const start = { launch: [process.execPath, GAME], screen: [320, 240], brief: 'Press Space.', budgetSeconds: 60 };
  return { ...grading, ...start, desktop: { read, ...desktop }, ...more };
}

export async function rubricOf(games, file = newPath('desktop.json')) {
  await freezeAs({ format: 'tickproof-rubric/1', name: 'desktop', version: '1', aggregate: 'mean', games }, file);
  return file;
}

export const recordOf = (out, id = 'dots') => readJson(join(out, id, 'episode.json'));

/** The save that was sealed last. */
export const saveOf = (out, id = 'dots', file = 'save.json') =>
  readJson(join(out, id, recordOf(out, id).saves.snapshots.at(-1).files[file]));

/** A new folder that no rename from beside `path` can reach. */
export function onAnotherDisk(path, onTestFinished) {
  const disk = ['/dev/shm', '/var/tmp'].find((each) => statSync(each).dev !== statSync(dirname(path)).dev);
  const folder = mkdtempSync(join(disk, 'tickproof-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Every process under one, with its command. */
export function descendantsOf(pid) {
  const childrenOf = (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [];
  try {
    const children = readdirSync(`/proc/${pid}/task`).flatMap(childrenOf).filter(isRunning);
    return children.flatMap((child) => [
      { pid: child, command: readFileSync(`/proc/${child}/cmdline`, 'utf8') },
      ...descendantsOf(child),
    ]);
  } catch {
    return [];
  }
}
