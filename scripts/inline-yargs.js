// Loading yargs's 40 modules one by one takes twice as long as Node's own start, so it goes into the bundle.
// So does the small hash that seeds the games, which every replay would otherwise wait for.
// Every other package stays outside.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const SHIM = 'lib/platform-shims/esm.mjs';

function writeLicences(inputs, file) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const licences = [...folders].sort().map((folder) => {
    const name = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    return `${folder.split('/').at(-1)}\n\n${readFileSync(join(folder, name), 'utf8').trim()}\n`;
  });
  writeFileSync(file, licences.join('\n---\n\n'));
}

export const inlineYargs = {
  name: 'inline-yargs',
  setup(build) {
    build.initialOptions.metafile = true;
    build.onResolve({ filter: /^[^./]/ }, ({ path, kind, importer }) => {
      if (kind === 'entry-point' || path === 'yargs' || path.startsWith('@noble/hashes/')) return undefined;
      if (importer.startsWith(resolve('src'))) return { external: true };
      return path === 'string-width' ? { path: resolve('src/report/document/width.ts') } : undefined;
    });
    // yargs finds its messages beside this file.
    build.onLoad({ filter: /yargs.lib.platform-shims.esm\.mjs$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replaceAll(
        'import.meta.url',
        `new URL('${SHIM}', import.meta.resolve('yargs')).href`,
      ),
    }));
    build.onEnd(({ metafile }) => metafile && writeLicences(Object.keys(metafile.inputs), 'dist/BUNDLED-LICENCES.txt'));
  },
};
