// All that runs in Node is one script, `dist/program.cjs`, in which a module runs only once it is asked for. V8 can
// keep a script's compiled code, as Node 20 cannot a module's, and one file is found sooner than a hundred.
import { readFileSync } from 'node:fs';
import { basename, join, relative, resolve, sep } from 'node:path';
import { build } from 'esbuild';
import { bundlePackages, writeLicences } from './bundle-packages.js';
import { fromOwnScripts, LARGE_BUILDS } from './large-packages.js';
import { sourceNames } from './source-names.js';

const FOR_NODE = { bundle: true, platform: 'node', target: 'node20.19', logLevel: 'warning', metafile: true };
const AS_SCRIPT = {
  ...FOR_NODE,
  format: 'cjs',
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 200,
  // To wrap it as it is loaded would copy it.
  banner: { js: "(function (module, require, __fileUrl) { 'use strict';" },
  footer: { js: '})' },
  // Code that V8 has kept cannot call `import`, so those calls become `require`.
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': '__fileUrl' },
};

/** A module is known by its path in `src/`, with no extension. */
export const moduleName = (path) =>
  relative('src', path)
    .replaceAll(sep, '/')
    .replace(/\.\w+$/, '');

/** The library and the workers stay real modules, which take all that they import from the program. Gives its names. */
async function buildEntries(entryPoints) {
  const needed = new Set();
  const fromProgram = {
    name: 'from-program',
    setup(build) {
      build.onResolve({ filter: /^\./, namespace: 'file' }, ({ path, kind, resolveDir }) =>
        kind === 'entry-point' ? undefined : { path: moduleName(resolve(resolveDir, path)), namespace: 'program' },
      );
      build.onResolve({ filter: /./, namespace: 'program' }, () => ({ external: true }));
      build.onLoad({ filter: /./, namespace: 'program' }, ({ path }) => {
        needed.add(path);
        return { contents: `module.exports = require('./load.cjs').loadModule(${JSON.stringify(path)});` };
      });
    },
  };
  await build({
    ...FOR_NODE,
    entryPoints,
    outdir: 'dist',
    format: 'esm',
    packages: 'external',
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
    plugins: [fromProgram],
  });
  return needed;
}

/** Validators are a third of the code, and a command calls few of them. So each is a script of its own. */
async function buildValidators(files) {
  const withOwnRequire = {
    name: 'own-require',
    setup(build) {
      build.onLoad({ filter: /generated.[\w-]+\.ts$/ }, ({ path }) => ({
        contents: readFileSync(path, 'utf8').replace('const require = requireFrom(import.meta.url);', ''),
        loader: 'ts',
      }));
    },
  };
  const options = { outdir: 'dist/schemas', outExtension: { '.js': '.cjs' }, minifyIdentifiers: true };
  return build({ ...AS_SCRIPT, ...options, entryPoints: files, plugins: [withOwnRequire] });
}

/** One script with those modules and all that they import. It has no validators, and `validators` lists their files. */
export async function bundleModules(modules, options) {
  const table = [...new Set(modules)].sort().map((name) => `'${name}': () => require('./src/${name}.js'),`);
  const validators = [];
  const lateValidators = {
    name: 'late-validators',
    setup(build) {
      build.onLoad({ filter: /src.model.generated.[\w-]+\.ts$/ }, ({ path }) => {
        validators.push(path);
        const contents = `import { lateValidator } from '../../system/built.js';
          export const validate = lateValidator('${basename(path, '.ts')}');`;
        return { contents, loader: 'ts' };
      });
    },
  };
  const script = await build({
    ...AS_SCRIPT,
    stdin: { contents: `module.exports = { ${table.join('\n')} };`, resolveDir: '.' },
    plugins: [fromOwnScripts, bundlePackages, lateValidators],
    ...options,
  });
  return { script, validators };
}

export async function buildProgram(entryPoints) {
  await build({ ...FOR_NODE, entryPoints: ['src/system/load.ts'], outfile: 'dist/load.cjs', format: 'cjs' });
  const games = sourceNames('src/games/catalog').map((file) => moduleName(join('src/games/catalog', file)));
  const modules = ['cli/main', ...games, ...(await buildEntries(entryPoints))];
  const { script, validators } = await bundleModules(modules, { outfile: 'dist/program.cjs' });
  const large = await Promise.all(LARGE_BUILDS.map((options) => build({ ...AS_SCRIPT, ...options })));
  const built = [script, ...large, await buildValidators(validators)];
  const inputs = built.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  writeLicences(inputs, 'dist/BUNDLED-LICENCES.txt');
}
