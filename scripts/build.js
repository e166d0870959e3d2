// `--quick` leaves out the type declarations.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, parse, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { compileSchemas } from './compile-schemas.js';
import { sourceNames } from './source-names.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
// esbuild notes the current folder as it loads.
const { build } = await import('esbuild');
const { buildGames } = await import('./build-games.js');
const { buildProgram } = await import('./build-program.js');

await compileSchemas('schemas', 'src/model/generated');
rmSync('dist', { recursive: true, force: true });

// `name.worker.ts` starts a thread or a process, and `name.page.ts` or `.tsx` runs in a browser.
// Each becomes `dist/name.worker.js` or `dist/name.page.js`, and a page's style `dist/name.page.css`.
const entries = (suffix) =>
  sourceNames('src', { recursive: true })
    .filter((path) => path.endsWith(suffix))
    .map((path) => ({ in: join('src', path), out: parse(path).name }));

await buildProgram([{ in: 'src/index.ts', out: 'index' }, ...entries('.worker.ts')]);
const pages = [...entries('.page.ts'), ...entries('.page.tsx'), ...entries('.page.css')];
const common = { bundle: true, outdir: 'dist', logLevel: 'warning' };
await build({ ...common, entryPoints: pages, format: 'iife', target: 'es2022', minify: true });
await buildGames('src/games/catalog', 'dist/games');

// V8 refuses code that was compiled under other flags, so this has none. If it fails, commands only start more slowly.
const cwd = mkdtempSync(join(tmpdir(), 'tickproof-build-'));
const env = { ...process.env, NODE_OPTIONS: '', XDG_CONFIG_HOME: cwd };
const warmUp = spawnSync(process.execPath, [resolve('scripts/warm-up.js')], { cwd, env, encoding: 'utf8' });
if (warmUp.status !== 0) console.warn(`The compiled code was not kept:\n${warmUp.stderr}`);
rmSync(cwd, { recursive: true, force: true });

if (!process.argv.includes('--quick')) {
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: 'inherit' });
}
