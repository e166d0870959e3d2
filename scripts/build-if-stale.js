// Commands and threads run from dist/, so vitest calls this first: no test then mixes new source with an old build.
import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

const changedAt = (...path) => statSync(join(ROOT, ...path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Folders count too, since only its folder shows that a file was removed. */
function lastChangeIn(folder) {
  const names = ['', ...readdirSync(join(ROOT, folder), { recursive: true })];
  return Math.max(...names.map((name) => changedAt(folder, name)));
}

/** Whether a file of dist/ was made after the last change to all that goes into the build. */
export function isCurrent(...path) {
  const builtAt = changedAt('dist', ...path);
  const inputs = [...['src', 'schemas', 'scripts'].map(lastChangeIn), changedAt('package-lock.json')];
  return inputs.every((time) => time < builtAt);
}

export default function buildIfStale() {
  if (isCurrent('program.cjs')) return;
  execFileSync(process.execPath, [join(ROOT, 'scripts/build.js'), '--quick'], { stdio: 'inherit' });
}
