import { chmodSync, lstatSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { DesktopRules } from '../../../model/desktop.js';
import { WORK_FOLDER } from '../../../store/source.js';
import { moveFolder } from '../../../system/move-folder.js';
import { cannotWrite, makeFolder } from '../../../system/write-whole.js';
import { outputFolder } from '../../agent/output.js';
import type { OpenCapture } from '../../capture/open-capture.js';

/** It outlasts a crash, and is within the run, which an isolated agent cannot see. It is never evidence. */
export const homeOf = ({ episode }: OpenCapture) => resolve(dirname(episode.folder), WORK_FOLDER, `home.${episode.id}`);

export const saveFolderIn = (home: string, { desktop }: DesktopRules) => join(home, desktop?.saveFolder ?? '.');

/** A game may have made folders that not even their owner can write to, and files that they cannot read. */
function unlock(path: string): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isFile() && (stats.mode & 0o400) === 0) chmodSync(path, stats.mode | 0o400);
  if (!stats?.isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path)) unlock(join(path, name));
}

export function removeHome(home: string): void {
  unlock(home);
  rmSync(home, { recursive: true, force: true });
}

function put(path: string, bytes: Buffer | string): void {
  try {
    makeFolder(dirname(path));
    writeFileSync(path, bytes);
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

/** Makes a home that holds only the rubric's files. */
export function makeHome(home: string, rules: DesktopRules): void {
  removeHome(home);
  makeFolder(home, 0o700);
  for (const [path, file] of Object.entries(rules.desktop?.home ?? {})) {
    put(join(home, path), typeof file === 'string' ? file : Buffer.from(file.base64, 'base64'));
  }
}

/** Moves a home that the game will not start from to where agents' output is kept. No seal has a video trial's progress. */
export function keepHome(capture: OpenCapture): void {
  const { id, folder, progress } = capture.episode;
  const kept = join(outputFolder(dirname(folder)), `${id}.home-${progress.interruptions.length}`);
  try {
    makeFolder(dirname(kept), 0o700);
  } catch (error) {
    throw cannotWrite(kept, error);
  }
  unlock(homeOf(capture));
  moveFolder(homeOf(capture), kept);
}

/** Makes the trial's home anew, with the last sealed save in it if there is one. */
export function resetHome(capture: OpenCapture, rules: DesktopRules): void {
  const home = homeOf(capture);
  makeHome(home, rules);
  for (const [path, stored] of Object.entries(capture.state.saves?.snapshots.at(-1)?.files ?? {})) {
    put(join(saveFolderIn(home, rules), path), readFileSync(join(capture.episode.folder, stored)));
  }
}
