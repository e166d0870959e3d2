// Builds each game by itself, so that a replay or a page loads only those that it needs.
import { readdirSync, writeFileSync } from 'node:fs';
import { join, parse, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

/** What is known of each game without loading it. `NAME.ts` is its current version, and `NAME@VERSION.ts` an earlier. */
async function catalogOf(files, folder) {
  const catalog = { games: {}, earlierGames: {} };
  for (const file of files) {
    const [name] = file.split('@');
    const game = (await import(pathToFileURL(resolve(folder, `${file}.js`))))[name];
    if (!game) throw new Error(`${file}.ts must export its game as \`${name}\`.`);
    const { version, title, brief, tags } = game;
    const entry = { version, title, brief, tags, file };
    if (file === name) catalog.games[name] = entry;
    else catalog.earlierGames[name] = [...(catalog.earlierGames[name] ?? []), entry];
  }
  return catalog;
}

export async function buildGames(from, to) {
  const files = readdirSync(from).map((file) => parse(file).name);
  const entries = (suffix) => files.map((file) => ({ in: join(from, `${file}.ts`), out: file + suffix }));
  const common = { bundle: true, outdir: to, target: 'es2022', logLevel: 'warning' };
  await Promise.all([
    // They share no chunk with the rest of the build: `require` refuses a module that an `import` is still loading.
    build({ ...common, entryPoints: entries(''), format: 'esm', splitting: true }),
    // A plain script also runs inline, and from a file on disk. `src/web/games.ts` finds what it leaves.
    build({
      ...common,
      entryPoints: entries('.page'),
      format: 'iife',
      minify: true,
      globalName: 'tickproofGame',
      footer: { js: 'Object.assign(globalThis.tickproofGames ??= {}, tickproofGame);' },
    }),
  ]);
  writeFileSync(join(to, 'catalog.json'), JSON.stringify(await catalogOf(files, to)));
}
