import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT } from '../support/cli.js';
import { filesIn, readJson } from '../support/runs.js';

const LAYERS = [
  'index.ts',
  'cli',
  'audit',
  'report',
  'verify',
  'record',
  'rubric',
  'evidence',
  'replay',
  'video',
  'saves',
  'grade',
  'sign',
  'games',
  'model',
];
const layerOf = (path) => LAYERS.indexOf(path.split('/')[0]);

const sources = filesIn(join(ROOT, 'src'))
  .filter((file) => file.endsWith('.ts') && !file.startsWith('model/generated/'))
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

  test('grade and games touch no file, process or network', () => {
    const impure = /^node:(fs|child_process|net|http|os|worker_threads)/;
    expect(imports.filter(({ file, name }) => /^(grade|games)\//.test(file) && impure.test(name))).toEqual([]);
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
    // The compiled validators need ajv's runtime, and the declarations need Node's types.
    const unused = dependencies.filter((name) => !sources.some(({ text }) => text.includes(`'${name}`)));
    expect(unused).toEqual(['@types/node', 'ajv']);
  });
});
