// Lists the games, and builds each by itself, so that a page loads only those that it needs.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, parse } from 'node:path';
import { build } from 'esbuild';
import { sourceNames } from './source-names.js';

/** What is known of each game without loading it. `NAME.ts` is its current version, and `NAME@VERSION.ts` an earlier. */
function catalogOf(files) {
  const { loadModule } = createRequire(import.meta.url)('../dist/load.cjs');
  const catalog = { games: {}, earlierGames: {} };
  for (const file of files) {
    const [name] = file.split('@');
    const game = loadModule(`games/catalog/${file}`)[name];
    if (!game) throw new Error(`${file}.ts must export its game as \`${name}\`.`);
    const { version, title, brief, tags } = game;
    const entry = { version, title, brief, tags, file };
    if (file === name) catalog.games[name] = entry;
    else catalog.earlierGames[name] = [...(catalog.earlierGames[name] ?? []), entry];
  }
  return catalog;
}

export async function buildGames(from, to) {
  const files = sourceNames(from).map((file) => parse(file).name);
  // A plain script also runs inline, and from a file on disk. `src/web/games.ts` finds what it leaves.
  await build({
    entryPoints: files.map((file) => ({ in: join(from, `${file}.ts`), out: `${file}.page` })),
    bundle: true,
    outdir: to,
    target: 'es2022',
    logLevel: 'warning',
    format: 'iife',
    minify: true,
    globalName: 'tickproofGame',
    footer: { js: 'Object.assign(globalThis.tickproofGames ??= {}, tickproofGame);' },
  });
  writeFileSync(join(to, 'catalog.json'), JSON.stringify(catalogOf(files)));
}
