// Commands, threads and tests run what was built, so vitest calls this first: no test then runs old source.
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

/** Whether a file was made after the last change to all that goes into the build. */
export function isCurrent(path) {
  const builtAt = changedAt(path);
  const inputs = [...['src', 'schemas', 'scripts'].map(lastChangeIn), changedAt('package-lock.json')];
  return inputs.every((time) => time < builtAt);
}

function run(script, ...args) {
  execFileSync(process.execPath, [join('scripts', script), ...args], { cwd: ROOT, stdio: 'inherit' });
}

export default function buildIfStale() {
  if (!isCurrent('dist/program.cjs')) run('build.js', '--quick');
  if (!isCurrent('.cache/source.cjs')) run('build-for-tests.js');
}
