// npm runs this before it installs a clone or a git URL. For a global install it has not fetched what the build needs.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isCurrent } from './build-if-stale.js';

const root = fileURLToPath(new URL('..', import.meta.url));

if (!existsSync(join(root, 'node_modules', 'esbuild'))) {
  const here = ['--global=false', '--location=project', '--prefix', root];
  const install = ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', ...here];
  execFileSync(process.execPath, [process.env.npm_execpath, ...install], { cwd: root, stdio: ['ignore', 2, 2] });
}
// For a git URL, npm runs this twice. The declarations are the last thing that a build writes.
const isBuilt = process.env.npm_command === 'install' && isCurrent('dist/types/index.d.ts');
if (!isBuilt) await import('./build.js');
