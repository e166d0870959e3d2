import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '../../src/model/digest.js';
import { formatJson } from '../../src/model/json.js';
import { keyFromSeed } from '../../src/sign/keys.js';
import { makeSeal } from '../../src/sign/seal.js';
import { tempDir } from './cli.js';

export const KEY = keyFromSeed(Buffer.alloc(32, 1));
export const OTHER_KEY = keyFromSeed(Buffer.alloc(32, 2));

export const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

export function editText(file, change) {
  const before = readFileSync(file, 'utf8');
  const after = change(before);
  if (after === before) throw new Error(`The edit changed nothing in ${file}.`);
  writeFileSync(file, after);
}

/** `change` alters the parsed value in place. */
export function editJson(file, change) {
  editText(file, (text) => {
    const value = JSON.parse(text);
    change(value);
    return formatJson(value);
  });
}

/** Every file under a folder, by its path from there. */
export function filesIn(folder) {
  const names = readdirSync(folder, { recursive: true }) as string[];
  return names.filter((name) => statSync(join(folder, name)).isFile()).sort();
}

export function copyOf(run, name = 'run') {
  const copy = join(tempDir(), name);
  cpSync(run, copy, { recursive: true });
  return copy;
}

/** Seals a run again as it now is, as a forger with a valid key would. With `rebind`, episodes name its run.json. */
export function reseal(run, { key = KEY, rebind = true } = {}) {
  const digestAt = (...path) => digestOf(readFileSync(join(run, ...path)));
  const manifest = digestAt('run.json');
  const started = readdirSync(run).filter((id) => existsSync(join(run, id, 'episode.json')));
  for (const id of started) {
    const record = readJson(join(run, id, 'episode.json'));
    if (rebind) writeFileSync(join(run, id, 'episode.json'), formatJson({ ...record, run: manifest }));
    const names = filesIn(join(run, id)).filter((name) => name !== 'episode.seal.json');
    const predicate = { run: manifest, episode: id, attempts: record.attempts };
    const seal = makeSeal(
      'episode',
      names.map((name) => [name, digestAt(id, name)]),
      predicate,
      key,
    );
    writeFileSync(join(run, id, 'episode.seal.json'), seal);
  }
  const seals = started.map((id): [string, string] => [`${id}/episode.seal.json`, digestAt(id, 'episode.seal.json')]);
  writeFileSync(join(run, 'run.seal.json'), makeSeal('run', [['run.json', manifest], ...seals], { started }, key));
  return run;
}

/** Every problem of a sheet, the run's and the episodes'. */
export const problemsOf = (sheet) => [...sheet.problems, ...sheet.episodes.flatMap(({ problems }) => problems)];
