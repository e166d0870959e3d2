import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { isModuleNamespaceObject } from 'node:util/types';
import { expect, test } from 'vitest';
import { ROOT, tempDir } from '../support/cli.js';
import { filesIn } from '../support/runs.js';

/** Says of each script whether V8 took its compiled code, and then runs a command. */
const WATCH = `
  const vm = require('node:vm');
  vm.Script = class extends vm.Script {
    constructor(...args) {
      super(...args);
      console.log(this.cachedDataRejected === false ? 'compiled' : 'source');
    }
  };
  require('./bin/run.js').run(['--help']);`;

function copyOfBuild() {
  const copy = tempDir();
  for (const path of [
    'package.json',
    'bin',
    'dist/load.cjs',
    'dist/program.cjs',
    'dist/program.cjs.code',
    'dist/yargs',
  ])
    cpSync(join(ROOT, path), join(copy, path), { recursive: true });
  return copy;
}
const help = (cwd) => String(execFileSync(process.execPath, ['-e', WATCH], { cwd, env: {} }));
const change = (file, edit) => writeFileSync(file, edit(readFileSync(file, 'latin1')), 'latin1');

test('a command starts from the compiled code, wherever the package has been moved', () => {
  expect(help(copyOfBuild())).toMatch(/^compiled\ntickproof checks the evidence/);
});

test('so does a script that is loaded while V8 is told to optimise later', () => {
  const watch = WATCH.replace("'--help'", "'trust', 'list', '--trust', 'fixtures/format-1/trust.json'");
  const output = String(execFileSync(process.execPath, ['-e', watch], { cwd: ROOT, env: {} }));
  expect(output.match(/^(compiled|source)$/gm)).toEqual(['compiled', 'compiled']);
});

test('the compiled code does not name the folder that it was built in', () => {
  expect(readFileSync(join(ROOT, 'dist/program.cjs.code')).includes(join(ROOT, 'dist'))).toBe(false);
});

test.each([
  ['gone', (file) => rmSync(file)],
  ['empty', (file) => writeFileSync(file, '')],
  ['damaged', (file) => change(file, (code) => code.slice(0, 5000) + 'x'.repeat(100) + code.slice(5100))],
])('compiled code that is %s is passed over', (_, spoil) => {
  const copy = copyOfBuild();
  spoil(join(copy, 'dist/program.cjs.code'));
  expect(help(copy)).toMatch(/^source\ntickproof checks the evidence/);
});

test('a script that has changed runs as it now is, though its length is the same', () => {
  const copy = copyOfBuild();
  change(join(copy, 'dist/program.cjs'), (source) => source.replaceAll('checks the evidence', 'weighs the evidence'));
  expect(help(copy)).toMatch(/^source\ntickproof weighs the evidence/);
});

test('no default import is of a package that `require` gives as a whole module', () => {
  const program = readFileSync(join(ROOT, 'dist/program.cjs'), 'utf8');
  const defaults = filesIn(join(ROOT, 'src')).flatMap((file) => {
    const text = readFileSync(join(ROOT, 'src', file), 'utf8');
    const forms = [
      /^import (?!type )\w+\b.* from '(.+)'/gm,
      /\bdefault\b.*import\('(.+?)'/g,
      /import\('(.+?)'\)\)\.default/g,
    ];
    return forms.flatMap((form) => [...text.matchAll(form)].map(([, name]) => name));
  });
  const outside = [...new Set(defaults)].filter((name) => program.includes(`require("${name}")`));
  expect(outside).toContain('sharp');
  const require = createRequire(join(ROOT, 'package.json'));
  expect(outside.filter((name) => isModuleNamespaceObject(require(name)))).toEqual([]);
});
