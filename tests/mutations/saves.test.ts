import { execFileSync, spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import timers from 'node:timers/promises';
import { gunzipSync, gzipSync } from 'node:zlib';
import { afterAll, expect, test, vi } from 'vitest';
import { capture } from '../../src/record/capture/capture.js';
import { python } from '../engines/support.js';
import { bytesOf, nbtFile, rubricWith } from '../saves/support.js';
import { ROOT, tempDir } from '../support/cli.js';
import { membersOf, zipBytes } from '../support/zips.js';
import { anyChange, anyEdit, anyIndex, edited } from './edits.js';
import {
  asFolder,
  checkUnderSeal,
  endingOf,
  freshPath,
  KEY,
  mutations,
  sampleOf,
  unlessRefused,
  verifier,
} from './support.js';

// A capture gives a game a second to finish writing a damaged save. These files will not change.
vi.spyOn(timers, 'setTimeout').mockImplementation(() => new Promise(setImmediate));

/** The files that SQLite leaves when a game is killed. */
function database(journal) {
  const script = `PRAGMA page_size=512; PRAGMA journal_mode=${journal}; CREATE TABLE hero(name TEXT, level INTEGER);
    INSERT INTO hero VALUES ('bob', 0), ('${'long'.repeat(150)}', 0); INSERT INTO hero VALUES ('ann', 2);`;
  const program =
    'import os, sqlite3, sys\ndb = sqlite3.connect("save.db")\ndb.executescript(sys.argv[1])\nos._exit(0)';
  const cwd = tempDir();
  execFileSync(python, ['-c', program, script], { cwd });
  return Object.fromEntries(membersOf(cwd).flatMap(({ name, data }) => (name.endsWith('-shm') ? [] : [[name, data]])));
}

const JSON_SAVE = '{"name": "Ann é", "bag": ["axe", {"gold": 1.5}], "hero": {"level": 2}}';

/** In each, a hero is at level 2 of 4. A format that `closes` can tell when a file of its own is cut short. */
const SAVES = {
  yaml: {
    files: { 'save.yaml': 'base: &b {hp: 3}\nbag:\n  - "axe"\n  - |\n    note\nhero: !Knight\n  <<: *b\n  level: 2\n' },
  },
  toml: {
    files: { 'save.toml': 'at = 2020-01-02T03:04:05Z\n[[bag]]\nitems = ["axe", {gold = 1_000}]\n[hero]\nlevel = 2\n' },
  },
  ini: { files: { 'save.ini': '; note\n[bag.pocket]\nitems=["axe", 2]\nname="Ann"\nk=1\nk=2\n[hero]\nlevel=2\n' } },
  godot: {
    files: {
      'save.cfg': '[bag]\nat=Vector2(1.5, -2e3)\nseen=Array[int]([1, 2])\nflags={\n"a": &"x"\n}\n[hero]\nlevel=2\n',
    },
  },
  text: {
    files: { 'save.log': 'v=0.29:name=Ann:lvl=1:end\nv=0.29:name=Ann é:lvl=2:end\n' },
    reading: { pattern: ':lvl=(?<level>\\d+):' },
    path: '$[*].level',
  },
  sexp: {
    files: { 'save.sexp': '; note\n(save (title (_ "A \\"b\\"")) (bag 1.5 #t) (hero (level 2)))' },
    path: '$.save.hero[*].level',
    closes: true,
  },
  xml: {
    files: {
      'save.xml':
        '<?xml version="1.0"?>\n<save v="1">\n<!-- note -->\n<bag>a &amp; b<![CDATA[<c>]]></bag>\n<hero><level>2</level></hero>\n</save>',
    },
    path: '$.save.hero[*].level',
    closes: true,
  },
  json: { files: { 'save.json': JSON_SAVE }, closes: true },
  nbt: { files: { 'save.nbt': nbtFile({ name: 'Ann', bag: ['axe'], hero: { level: 2 } }) }, closes: true },
  sqlite: { files: database('DELETE'), path: '$.hero[*].level', closes: true },
  'sqlite with a log': {
    files: database('WAL'),
    reading: { format: 'sqlite' },

    path: '$.hero[*].level',
  },
  zip: {
    files: {
      'save.zip': zipBytes([
        { name: 'shot.txt', data: 'x' },
        { name: 'data/hero.json', data: JSON_SAVE },
      ]),
    },
    damageIs: 'refused',
    reading: { format: 'json', globs: ['save.zip/data/hero.json'] },
    closes: true,
  },
};

const judge = await verifier();

const reader = spawn(python, ['-B', join(ROOT, 'tests/mutations/readable.py')], { stdio: ['pipe', 'pipe', 'inherit'] });
const answers = createInterface(reader.stdout)[Symbol.asyncIterator]();
afterAll(() => void reader.stdin.end());

/** A second opinion, from readers that share no code with tickproof's. It says yes where it has none. */
async function isWhole(path) {
  reader.stdin.write(`${path}\n`);
  return JSON.parse((await answers.next()).value);
}

/** Damage to a gzipped file is mostly caught by its checksum, so half of it is done before packing. */
const damaged = (bytes, edit) =>
  bytes[0] === 0x1f && edit.at & 256 ? gzipSync(edited(gunzipSync(bytes), edit)) : edited(bytes, edit);

const samples = [];

for (const [format, save] of Object.entries(SAVES)) {
  const { files, reading = {}, path = '$.hero.level', closes = false } = save;
  const names = Object.keys(files);
  const ladder = [1, 2, 3, 4].map((n) => ({
    name: `level-${n}`,
    points: 25,
    when: { file: 'save', path, atLeast: n },
  }));
  const kinds = { save: { format, globs: [names[0]], ...reading } };
  const rubric = await rubricWith({ quest: { evidence: 'saves', budgetSeconds: 100, files: kinds, ladder } });

  async function captured(changes, out = freshPath('run')) {
    const members = Object.entries({ ...files, ...changes }).map(([name, file]) => ({ name, data: bytesOf(file) }));
    const saves = asFolder(members);
    return { saves, out: (await unlessRefused(capture({ rubric, game: 'quest', out, key: KEY, saves }))) && out };
  }
  const sample = await sampleOf(judge, (await captured({}, join(tempDir(), 'run'))).out, rubric);
  samples.push(sample);

  mutations(
    `a damaged ${format} save is read or has no score, and never loses points in silence`,
    { usual: 20, share: 250, reaches: [save.damageIs ?? 'save-unreadable'] },
    [anyIndex, anyEdit],
    async (index, edit) => {
      const name = names[index % names.length];
      const { saves, out } = await captured({ [name]: damaged(bytesOf(files[name]), edit) });
      const sheet = out && (await sample.judge(out));
      if (sheet?.score != null && sheet.score !== sample.sheet.score) {
        expect(closes && edit.kind === 'cut', `cut short, it scores ${sheet.score}`).toBe(false);
        expect(await isWhole(join(saves, names[0])), `unreadable, it scores ${sheet.score}`).toBe(true);
      }
      return endingOf(sheet);
    },
  );

  test(`a ${format} save that is ruined has no score`, async () => {
    const bytes = bytesOf(files[names[0]]);
    const ruins = {
      zeros: Buffer.alloc(bytes.length),
      noise: Buffer.concat(['a', 'b', 'c'].map((seed) => hash('sha512', seed, 'buffer'))),
      'cut gzip': gzipSync(bytes).subarray(0, 30),
      'UTF-16': Buffer.from(`\ufeff${bytes.toString('latin1')}`, 'utf16le'),
    };
    for (const [ruin, file] of Object.entries(ruins)) {
      const { out } = await captured({ [names[0]]: file });
      const score = out && (await sample.judge(out)).score;
      // A log can hold every page of its database.
      expect(names.length > 1 ? [null, sample.sheet.score] : [null], ruin).toContain(score);
    }
  });
}

mutations(
  'no change to a sealed save keeps its score',
  { usual: 40, share: 200, reaches: ['file-changed'] },
  [anyIndex, anyChange],
  (index, change) => checkUnderSeal(samples[index % samples.length], change),
);
