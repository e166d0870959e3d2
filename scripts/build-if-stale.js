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

export default function buildIfStale() {
  const builtAt = changedAt('dist', 'program.cjs');
  const inputs = [...['src', 'schemas', 'scripts'].map(lastChangeIn), changedAt('package-lock.json')];
  if (inputs.every((time) => time < builtAt)) return;
  execFileSync(process.execPath, [join(ROOT, 'scripts/build.js'), '--quick'], { stdio: 'inherit' });
}
