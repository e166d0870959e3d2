import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT } from '../support/cli.js';
import { filesIn, readJson } from '../support/runs.js';

const LAYERS = [
  'index.ts',
  'cli',
  'league',
  'publish',
  'author',
  'audit',
  'report',
  'bundle',
  'derive',
  'verify',
  'record',
  'web',
  'formats',
  'rubric',
  'evidence',
  'screens',
  'saves',
  'video',
  'replay',
  'grade',
  'sign',
  'games',
  'store',
  'system',
  'model',
];
const layerOf = (path) => LAYERS.indexOf(path.split('/')[0]);

const sources = filesIn(join(ROOT, 'src'))
  .filter((file) => /\.tsx?$/.test(file) && !file.startsWith('model/generated/'))
  .map((file) => ({ file, text: readFileSync(join(ROOT, 'src', file), 'utf8') }));
const imports = sources.flatMap(({ file, text }) =>
  [...text.matchAll(/(?:\bfrom |^import |\bimport\()'([^']+)'/gm)].map(([, name]) => ({
    file,
    name,
    target: name.startsWith('.') ? join(dirname(file), name) : null,
  })),
);

describe('the source', () => {
  test('each folder imports only from those below it', () => {
    expect(imports.length).toBeGreaterThan(sources.length);
    expect(sources.filter(({ file }) => layerOf(file) < 0)).toEqual([]);
    expect(imports.filter(({ file, target }) => target && layerOf(target) < layerOf(file))).toEqual([]);
  });

  test('no file imports itself through others', () => {
    const targets = new Map(sources.map(({ file }) => [file, []]));
    const sourceOf = (target) =>
      ['.ts', '.tsx'].map((end) => target.replace(/\.js$/, end)).find((each) => targets.has(each));
    for (const { file, target } of imports) if (target) targets.get(file).push(sourceOf(target));
    const circles = [];
    const done = new Set();
    function visit(file, path) {
      if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file].join(' > '));
      else if (!done.has(file)) for (const target of targets.get(file) ?? []) visit(target, [...path, file]);
      done.add(file);
    }
    for (const { file } of sources) visit(file, []);
    expect(circles).toEqual([]);
  });

  test('only the command line, and the hints that a sheet stores, name flags', () => {
    const flags = sources
      .filter(({ file }) => file.startsWith('cli/'))
      .flatMap(({ text }) => [...text.matchAll(/([a-z-]+)'?: (?:text|needed|list|number|toggle)\(/g)])
      .map(([, name]) => name);
    const named = new RegExp(`(?<![\\w(-])--(${flags.join('|')})(?![\\w:-])`);
    // Where arguments are built or read for another program, a string that is one flag alone is that program's.
    const hasOthersFlags = /^(record\/(agent|hosts\/desktop)\/|formats\/minigames\/command\.ts)/;
    const namesFlag = ({ file, text }) =>
      named.test(hasOthersFlags.test(file) ? text.replace(/'--[a-z-]+'/g, '') : text);
    const others = sources.filter(({ file }) => !file.startsWith('cli/') && file !== 'model/hints.ts');
    expect(namesFlag({ file: 'record/agent/any.ts', text: "'Go on with --resume.'" })).toBe(true);
    expect(namesFlag({ file: 'verify/any.ts', text: "'--resume'" })).toBe(true);
    expect(others.filter(namesFlag).map(({ file }) => file)).toEqual([]);
  });

  test('only the table of formats names a format', () => {
    const isInFormat = (path) => /^formats\/(ggbench|minigames|gymnasium)\//.test(path ?? '');
    const outside = imports.filter(({ file, target }) => isInFormat(target) && !isInFormat(file));
    expect([...new Set(outside.map(({ file }) => file))]).toEqual(['formats/table.ts', 'index.ts']);
  });

  test("no format imports another's folder, and only the recorders import the native one", () => {
    const formatOf = (path) => /^formats\/(\w+)\//.exec(path ?? '')?.[1];
    const foreign = imports.filter(({ file, target }) => formatOf(target) && formatOf(target) !== formatOf(file));
    const recorders = ({ file, target }) => /^(record|league\/play)\//.test(file) && formatOf(target) === 'native';
    const files = foreign.filter((each) => !recorders(each)).map(({ file }) => file);
    expect([...new Set(files)]).toEqual(['formats/table.ts', 'index.ts']);
  });

  test('grade and games touch no file, process or network', () => {
    const impure = /^node:(fs|child_process|net|http|os|worker_threads)/;
    expect(imports.filter(({ file, name }) => /^(grade|games)\//.test(file) && impure.test(name))).toEqual([]);
  });

  test("folders are made by makeFolder, since Node's recursive way hangs on some paths", () => {
    const recursive = /\bmkdir(Sync)?\([^;]*recursive/;
    expect(sources.filter(({ text }) => recursive.test(text)).map(({ file }) => file)).toEqual([]);
  });

  test('one file imports fluent-ffmpeg', () => {
    expect([...new Set(imports.filter(({ name }) => name === 'fluent-ffmpeg').map(({ file }) => file))]).toEqual([
      'video/ffmpeg.ts',
    ]);
  });

  test('it uses every dependency, and no package that is not one', () => {
    const dependencies = Object.keys(readJson(join(ROOT, 'package.json')).dependencies);
    const packages = imports
      .filter(({ name, target }) => !target && !name.startsWith('node:'))
      .map(({ name }) => /^(@[^/]+\/)?[^/]+/.exec(name)[0]);
    expect([...new Set(packages)].filter((name) => !dependencies.includes(name))).toEqual([]);
    // The compiled validators need ajv's runtime, and the declarations need the types of Node and ws.
    // light-my-request holds Fastify's copy at a release that runs on Node.js 20.
    const unused = dependencies.filter((name) => !sources.some(({ text }) => text.includes(`'${name}`)));
    expect(unused).toEqual(['@types/node', '@types/ws', 'ajv', 'light-my-request']);
  });
});
