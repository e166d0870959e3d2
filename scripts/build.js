// `--quick` leaves out the type declarations.
import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { join, parse } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { buildGames } from './build-games.js';
import { compileSchemas } from './compile-schemas.js';
import { inlineYargs } from './inline-yargs.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
await compileSchemas('schemas', 'src/model/generated');
rmSync('dist', { recursive: true, force: true });

// `name.worker.ts` starts a thread or a process, and `name.page.ts` or `.tsx` runs in a browser.
// Each becomes `dist/name.worker.js` or `dist/name.page.js`, and a page's style `dist/name.page.css`.
const entries = (suffix) =>
  readdirSync('src', { recursive: true })
    .filter((path) => path.endsWith(suffix))
    .map((path) => ({ in: join('src', path), out: parse(path).name }));

const common = { bundle: true, outdir: 'dist', logLevel: 'warning' };
await build({
  ...common,
  entryPoints: [{ in: 'src/index.ts', out: 'index' }, { in: 'src/cli/main.ts', out: 'cli' }, ...entries('.worker.ts')],
  platform: 'node',
  target: 'node20.19',
  format: 'esm',
  splitting: true,
  plugins: [inlineYargs],
});
const pages = [...entries('.page.ts'), ...entries('.page.tsx'), ...entries('.page.css')];
await build({ ...common, entryPoints: pages, format: 'iife', target: 'es2022', minify: true });
await buildGames('src/games/catalog', 'dist/games');

if (!process.argv.includes('--quick')) {
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: 'inherit' });
}
