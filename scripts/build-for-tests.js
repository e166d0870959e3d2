// vitest would load `src/` file by file for each test file, and reach every import through a getter, which takes longer
// than most tests do. So they get it as users do, from one script. This one offers every module, and keeps its layout.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { bundleModules, moduleName } from './build-program.js';
import { sourceNames } from './source-names.js';

const SCRIPT = resolve('.cache/source.cjs');

const modules = sourceNames('src', { recursive: true })
  .filter((path) => /\.tsx?$/.test(path) && !/\.(worker|page|d)\.tsx?$|^model.generated/.test(path))
  .map((path) => moduleName(join('src', path)));

rmSync('.cache/src', { recursive: true, force: true });
for (const name of modules) {
  const file = `.cache/src/${name}.cjs`;
  mkdirSync(dirname(file), { recursive: true });
  // Given `module.exports = require(…)`, Node would search the whole script for the names that it exports.
  writeFileSync(file, `const all = require(${JSON.stringify(SCRIPT)});\nmodule.exports = all['${name}']();\n`);
}

await bundleModules(modules, {
  outfile: SCRIPT,
  minifySyntax: false,
  minifyWhitespace: false,
  sourcemap: true,
  banner: { js: "'use strict'; const __fileUrl = require('node:url').pathToFileURL(__filename).href;" },
  footer: {},
});
