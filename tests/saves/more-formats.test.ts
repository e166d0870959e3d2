import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ZipFile } from 'yazl';
import { checkSaveRules } from '../../src/saves/check-rules.js';
import { SaveDamage } from '../../src/saves/damage.js';
import { parseSave } from '../../src/saves/parse.js';
import { readSave } from '../../src/saves/read.js';
import { snapshotSave } from '../../src/saves/snapshot.js';
import { python } from '../engines/support.js';
import { tempDir } from '../support/cli.js';
import { expectDamage } from './damage.js';
import { bytesOf, writeSave } from './support.js';

const parse = (format, file, more = {}) => parseSave({ format, ...more }, bytesOf(file));
const rulesFor = (file, when, more = {}) => ({
  evidence: 'saves',
  budgetSeconds: 1,
  files: { save: { globs: ['save'], ...file } },
  ladder: [{ name: 'goal', points: 100, when: { file: 'save', ...when } }],
  ...more,
});
const read = (format, file, when, more?) =>
  readSave(new Map([['save', bytesOf(file)]]), rulesFor({ format }, when, more));

/** Has SQLite itself write `world.db`. It is left as a killed game leaves it, with nothing closed. */
function sqliteSave(script) {
  const folder = tempDir();
  const program =
    'import os, sqlite3, sys\ndb = sqlite3.connect("world.db", isolation_level=None)\ndb.executescript(sys.argv[1])\nos._exit(0)';
  execFileSync(python, ['-c', program, script], { cwd: folder });
  return folder;
}
const sqliteFile = (script) => readFileSync(join(sqliteSave(script), 'world.db'));

const GODOT = `; note
version=2
[run]
path=^"a/b"
seen=Array[int]([1, 2,])
at=Vector2(1.5, -2e3)
flags={
"door \\"A\\"": true,
3: [null, &"x"]
}
story="two
[lines]"
"odd key"=PackedStringArray("god")
[run]
id=9007199254740993
key=Object(InputEventKey,"keycode":32)
`;
const SEXP =
  '; note\n(save (title (_ "A \\"b\\"")) (level (id 1) (won #t)) (level (id 2)) ("a b" 1.5 x) (mixed 7 (c "8")))';

test.each([
  [
    'yaml',
    '\ufeffbase: &b {hp: 3}\r\nhero: !Knight\r\n  <<: *b\r\n  id: 9007199254740993\r\n  ok: no\r\n',
    { base: { hp: 3 }, hero: { hp: 3, id: '9007199254740993', ok: 'no' } },
  ],
  [
    'toml',
    'gold = 12_000\n[[level]]\nbag = ["axe"]\nat = 2020-01-02\nid = 9007199254740993',
    { gold: 12000, level: [{ bag: ['axe'], at: '2020-01-02', id: '9007199254740993' }] },
  ],
  [
    'sexp',
    SEXP,
    {
      save: {
        title: [{ _: ['A "b"'] }],
        level: [{ id: [1], won: [true] }, { id: [2] }],
        'a b': [[1.5, 'x']],
        mixed: [{ c: ['8'], '#text': 7 }],
      },
    },
  ],
  [
    'godot',
    GODOT,
    {
      version: 2,
      run: {
        path: 'a/b',
        seen: [1, 2],
        at: [1.5, -2000],
        flags: { 'door "A"': true, 3: [null, 'x'] },
        story: 'two\n[lines]',
        'odd key': ['god'],
        id: '9007199254740993',
        key: { keycode: 32 },
      },
    },
  ],
  ['xml', '<!DOCTYPE a><a><!-- <!x --><b><![CDATA[<!y]]></b></a>', { a: { b: ['<!y'] } }],
  ['godot', '{\n"at": Vector2i(1, 2)\n}', { at: [1, 2] }],
  [
    'ini',
    '[Debug] ; note\nfly=1\n[a]\nk=x\nk=y\nl[]=1\naids=["god", 2]\nname=[clan] Ann\nid={6B-CA}\n[b]\nk=z',
    {
      Debug: { fly: 1 },
      a: { k: ['x', 'y'], l: [1], aids: ['god', 2], name: '[clan] Ann', id: '{6B-CA}' },
      b: { k: 'z' },
    },
  ],
  [
    'xml',
    '<a><constructor>1</constructor><toString/><prototype x="2"/></a>',
    { a: { constructor: [1], toString: [''], prototype: [{ '@x': 2 }] } },
  ],
  ['xml', '<a><__proto__>1</__proto__></a>', JSON.parse('{"a":{"__proto__":[1]}}')],
  ['json', '{"a":1}\0\0', { a: 1 }],
  ['yaml', '{"best": Infinity, "won": [true]}', { best: 'Infinity', won: [true] }],
  ['godot', '; note\n[{"level": 7}]', [{ level: 7 }]],
  ['godot', '; a\r[Debug] ; see [b]\rfly=true\r[[clan\\] Ann]\rx=1', { Debug: { fly: true }, '[clan] Ann': { x: 1 } }],
  ['godot', 'name="A\\\\\\"\nlevel=9\\\\"\nlevel=1', { name: 'A\\"\nlevel=9\\', level: 1 }],
  ['sexp', '(a ; note\r(name "A\\") (won #t) (x \\"\\\\") (b 1))', { a: { name: ['A") (won #t) (x "\\'], b: [1] } }],
  ['xml', '<a><name><![CDATA[<!ENTITY]]></name></a>', { a: { name: ['<!ENTITY'] } }],
  [
    'ini',
    'won=1;2;the end;\nlevel=7;note\nlives=3;\nname="Ann" ; note\naids=["god"] # note',
    { won: [1, 2, 'the end'], level: 7, lives: 3, name: 'Ann', aids: ['god'] },
  ],
])('%s is read (%#)', async (format, file, values) => {
  expect(JSON.stringify(await parse(format, file))).toBe(JSON.stringify(values));
});

test('text gives a record for each line that has the pattern, in linear time', async () => {
  const pattern = 'depth=(?<depth>\\d+)(:win=(?<win>\\w+))?';
  expect(await parse('text', 'start\r\nx depth=3\r\ndepth=12:win=true', { pattern })).toEqual([
    { depth: 3 },
    { depth: 12, win: true },
  ]);
  expect(await parse('text', `${'a'.repeat(5000)}!`, { pattern: '^(?<all>(a+)+)$' })).toEqual([]);
});

test("a name that looks like a field is not taken for the game's own", async () => {
  const pattern = ':xl=(?<level>\\d+)';
  await expectDamage(
    parse('text', 'name=Ann:xl=2\r\n\r\nname=A::xl=27:xl=1', { pattern }),
    'line 3 has the pattern twice',
  );
  expect(await parse('text', 'a b', { pattern: '(?<all>.*)' })).toEqual([{ all: 'a b' }]);
});

test.each([
  ['utf-16le', Buffer.from('\ufeffname=€é\0', 'utf16le')],
  ['windows-1252', Buffer.from('name=\x80\xe9', 'latin1')],
])('text in %s is read where the rubric says so, and otherwise asks for its encoding', async (encoding, file) => {
  expect(await parse('ini', file, { encoding })).toEqual({ name: '€é' });
  await expect(parse('ini', file)).rejects.toThrow('"encoding"');
});

const laughs = (n) => `l${n}: &l${n} [${Array(9).fill(n ? `*l${n - 1}` : 'ha')}]`;

test.each([
  ['ini', 'line 2 is not a section', () => 'a=1\nprogress:\n  level: 7'],
  ['ini', 'line 1 is not a section', () => '[[level]]\na=1'],
  ['ini', "line 1 has a list or a table in a form that is not INI's", () => "aids=['god']"],
  ['ini', 'line 1 has a list', () => 'aids={\n"god": true\n}'],
  ['yaml', 'not a YAML mapping or list', () => 'level=7'],
  ['yaml', 'not valid YAML at line 2', () => 'a: [1,\nb'],
  ['yaml', 'a key twice', () => 'a: 1\na: 2'],
  ['yaml', 'exactly one YAML document', () => 'a: 1\n---\na: 2'],
  ['yaml', 'more than 4000000 values', () => Array.from({ length: 10 }, (_, n) => laughs(n)).join('\n')],
  ['yaml', 'more than 4000000 values', () => 'a: &a {b: *a}'],
  [
    'yaml',
    'more than 4000000 values',
    () => `a: &a {k: [${Array(5000).fill(1)}]}\nb: [${Array(900).fill('{<<: *a}')}]`,
  ],
  ['yaml', 'more text than', () => `a: &a ${'x'.repeat(200_000)}\nb: [${Array(900).fill('*a')}]`],
  ['json', 'it has Infinity, which is not JSON', () => '{"best": Infinity}'],
  ['yaml', 'cannot be resolved', () => 'a: *b'],
  ['ini', 'so it is not INI', () => '<save level="7"/>'],
  ['ini', 'so it is not INI', () => '[{"level":7}]'],
  ['ini', 'so it is not INI', () => '{"link":"a=b","level":7}'],
  ['toml', 'XML, which needs "format": "xml"', () => '<?xml version="1.0"?><a/>'],
  ['yaml', 'more than 200 levels', () => '['.repeat(20_000) + ']'.repeat(20_000)],
  ['toml', 'not valid TOML at line 2', () => 'a = 1\nb = word'],
  ['toml', 'more than 200 levels', () => `a = ${'['.repeat(100_000)}`],
  ['sexp', 'line 2 needs a closing bracket', () => '(a\n(b 1)'],
  ['sexp', 'one root', () => '(a) (b)'],
  ['sexp', 'more than 200 levels', () => '(a '.repeat(100_000)],
  ['godot', 'line 2 needs a closing quote', () => '[a]\nb="c\\'],
  ['godot', 'needs a value', () => 'name=Ann'],
  ['godot', 'more than 200 levels', () => `a=${'['.repeat(100_000)}`],
  ['xml', 'not well-formed', () => '<a><!-x- note --><b>1</b></a>'],
  ['xml', 'not well-formed', () => '<a><![CDAT[x]]><b>1</b></a>'],
  ['sqlite', 'not an SQLite database', () => 'x'.repeat(2000)],
  ['json', 'an SQLite database, which needs "format": "sqlite"', () => sqliteFile('CREATE TABLE t(a)')],
  ['json', 'a zip, so its glob must go on', () => Buffer.from('PK\x03\x04\xff\xff', 'latin1')],
  ['nbt', 'Bedrock', () => Buffer.from('0a000000040000000a000000', 'hex')],
  ['ini', "Unreal Engine's binary save format, which no format reads", () => 'GVAS\x02\0\0\0x'],
])('bad %s says: %s', async (format, cause, make) => {
  await expectDamage(parse(format, make()), cause);
});

test.each([
  ['yaml', () => 'a: &x [1, {b: "c"}]\nd: !T\n  - *x\n  - |\n    e'],
  ['toml', () => 'a = [1, {b = "c"}]\n[[d.e]]\nf = 2020-01-02T03:04:05Z'],
  ['sexp', () => SEXP],
  ['godot', () => GODOT],
  ['sqlite', () => sqliteFile("PRAGMA page_size=512; CREATE TABLE t(a, b); INSERT INTO t VALUES (1, 'x')")],
])('%s with any bytes changed is read, or is called damaged', async (format, make) => {
  const file = bytesOf(make());
  const edits = fc.array(fc.tuple(fc.nat(file.length - 1), fc.nat(127)), { minLength: 1, maxLength: 4 });
  async function endsWell(changes) {
    const bytes = Buffer.from(file);
    for (const [at, byte] of changes) bytes[at] = byte;
    expect(
      await parse(format, bytes).then(
        () => true,
        (error) => error instanceof SaveDamage || error,
      ),
    ).toBe(true);
  }
  await fc.assert(fc.asyncProperty(edits, endsWell), { seed: 20, numRuns: 300 });
});

describe('SQLite', () => {
  test('each table is a list of rows, and no view or computed column is run', async () => {
    const file = sqliteFile(`CREATE TABLE "a ""b"(id, name, data, twice AS (id * 2));
      INSERT INTO "a ""b" VALUES (9007199254740993, 'é', x'6869'), (1.5, NULL, 2);
      CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n`);
    expect(await parse('sqlite', file)).toEqual({
      'a "b': [
        { id: '9007199254740993', name: 'é', data: 'hi' },
        { id: 1.5, name: null, data: 2 },
      ],
    });
  });

  test('a view or a virtual table that the schema passes off as a table is not run', async () => {
    const file =
      sqliteFile(`CREATE TABLE empty(n); CREATE VIEW x AS SELECT 1 AS rowid, 7 AS n; PRAGMA writable_schema = ON;
      INSERT INTO sqlite_master VALUES ('table', 'x', 'x', 2, 'CREATE TABLE IF NOT EXISTS x(n)'),
        ('table', 'v', 'v', 2, 'CREATE VIRTUAL TABLE v USING fts4(n, content=x)')`);
    expect(await parse('sqlite', file)).toEqual({ empty: [], x: [] });
  });

  test("a column's name counts towards the limit in each row", async () => {
    const rows = Array(2000).fill('(1)');
    const file = sqliteFile(`CREATE TABLE t(${'a'.repeat(100_000)}); INSERT INTO t VALUES ${rows}`);
    await expectDamage(parse('sqlite', file), 'more text than');
  });

  test('a page that has lost its rows is damage, and what only the game can check is not', async () => {
    const file = sqliteFile('PRAGMA page_size=512; CREATE TABLE hero(level); INSERT INTO hero VALUES (1), (7)');
    // The second page's count of cells.
    await expectDamage(parse('sqlite', file.fill(1, 516, 517)), 'is damaged');
    const odd = sqliteFile(`CREATE TABLE a(name COLLATE NOCASE UNIQUE); INSERT INTO a VALUES ('x');
      CREATE TABLE b(n, m CHECK (abs(m))); INSERT INTO b VALUES (NULL, 1); PRAGMA writable_schema = ON;
      UPDATE sqlite_master SET sql = replace(replace(replace(sql, 'NOCASE', 'GAME'), 'abs', 'game'), '(n,', '(n NOT NULL,')`);
    expect(await parse('sqlite', odd)).toEqual({ a: [{ name: 'x' }], b: [{ n: null, m: 1 }] });
  });

  test('a write-ahead log may be torn at its end, and is damaged if commits follow the tear', async () => {
    const folder = sqliteSave(`PRAGMA page_size=512; PRAGMA journal_mode=WAL; CREATE TABLE hero(level);
      INSERT INTO hero VALUES (1); UPDATE hero SET level = 7`);
    const [file, log] = ['world.db', 'world.db-wal'].map((name) => readFileSync(join(folder, name)));
    const withZeros = (at) => parseSave({ format: 'sqlite' }, file, Buffer.from(log).fill(0, at, at + 512));
    expect(await withZeros(log.length - 512)).toEqual({ hero: [{ level: 1 }] });
    await expectDamage(withZeros(log.length - 512 - 536), 'its -wal file is damaged');
  });

  test('progress that is only in the write-ahead log counts, as far as it was committed', async () => {
    const folder =
      sqliteSave(`PRAGMA journal_mode=WAL; PRAGMA cache_size=1; CREATE TABLE hero(level); INSERT INTO hero VALUES (1);
      PRAGMA wal_checkpoint; UPDATE hero SET level = 7;
      BEGIN; UPDATE hero SET level = 9; CREATE TABLE filler AS SELECT zeroblob(200000)`);
    const rules = rulesFor({ format: 'sqlite', globs: ['*.db'] }, { path: '$.hero[*].level', atLeast: 5 });
    const save = await snapshotSave(folder, rules);
    expect([...save.keys()]).toEqual(['world.db', 'world.db-wal']);
    expect((await readSave(save, rules)).shared.rungs).toEqual([
      { met: true, detail: 'world.db has hero[0].level = 7' },
    ]);
  });
});

describe('a glob that leads into a zip', () => {
  async function zipOf(files) {
    const zip = new ZipFile();
    for (const [name, file] of Object.entries(files)) zip.addBuffer(bytesOf(file), name);
    zip.end();
    return Buffer.concat(await zip.outputStream.toArray());
  }
  const rulesWith = (glob) => rulesFor({ format: 'json', globs: [glob] }, { path: '$.level', atLeast: 5 });

  test('seals only the files that it names, and opens no zip that it does not spell out', async () => {
    const folder = writeSave({ 'ann.sav': await zipOf({ 'data/hero.json': { level: 7 }, 'map.bin': 'x' }) });
    const rules = rulesWith('<player>.sav/data/*.json');
    const save = await snapshotSave(folder, rules);
    expect([...save.keys()]).toEqual(['ann.sav/data/hero.json']);
    expect((await readSave(save, rules)).players).toMatchObject([{ player: 'ann', rungs: [{ met: true }] }]);
    expect((await snapshotSave(folder, rulesWith('**/hero.json'))).size).toBe(0);
  });

  test('names a file that is no zip', async () => {
    await expect(snapshotSave(writeSave({ 'a.sav': 'text' }), rulesWith('*.sav/b.json'))).rejects.toThrow(
      'a.sav as a zip',
    );
  });
});

test.each([
  ['12,5', { atMost: 60 }, true],
  ['12,5', { equals: '12,5' }, true],
  ['1.234,5', { above: 1234 }, true],
  ['1,234,567', { atLeast: 1e6 }, true],
  ['1,250', { atLeast: 2000 }, false],
  ['1,250', { atLeast: 1000 }, 'may mean 1.25 or 1250'],
])('%s with %j gives %s', async (written, comparison, expected) => {
  const { damaged, shared } = await read('ini', `time=${written}`, { path: '$.time', ...comparison });
  expect(damaged[0]?.cause ?? shared.rungs[0].met).toEqual(
    typeof expected === 'string' ? expect.stringContaining(expected) : expected,
  );
});

test.each([
  ['$.levels[?@.done > 0.5]', true],
  ['$.levels[?@.done > 0.80]', false],
  ["$.levels[?@.name == '0.5']", true],
  ['$.levels[?@.stars[?@ == $.goal]]', true],
  ['$.levels[?@.stars[?@ > $.goal]]', false],
  ["$.levels[?match(@.name, '0.')]", false],
  ["$.levels[?search(@.name, '0.')]", true],
  ["$[?match(@, '(a+)+')]", false],
])('the path %s gives %s', async (path, met) => {
  const save = { goal: 3, long: `${'a'.repeat(500)}!`, levels: [{ done: 0.75, name: '0.5', stars: [3] }] };
  expect((await read('json', save, { path })).shared.rungs[0].met).toBe(met);
});

test.each([
  ['NFD', 'NFC'],
  ['NFC', 'NFD'],
])('an accent that a save has in %s is the one that a rubric has in %s', async (saved, written) => {
  const [text, wanted] = [saved, written].map((form) => 'épée'.normalize(form));
  const meets = async (when) => (await read('json', { [text]: text }, { path: '$.*', ...when })).shared.rungs[0].met;
  const tests = [{ equals: wanted }, { oneOf: [wanted] }, { key: wanted }, { noneOf: [wanted] }];
  expect(await Promise.all(tests.map(meets))).toEqual([true, true, true, false]);
});

test('a sign of cheating shows each of its values', async () => {
  const cheats = [{ sign: 'Mods', when: { file: 'save', path: '$.mods', noneOf: ['base'] } }];
  const { signs } = await read('json', { mods: ['fly', 'base', 'gold'] }, { path: '$.level' }, { cheats });
  expect(signs[0].detail).toBe('save has mods[0] = "fly", it has mods[2] = "gold"');
});

test.each([
  [{ format: 'ini', encoding: 'ansi' }, 'is not known'],
  [{ format: 'sqlite', encoding: 'utf-8' }, 'take no "encoding"'],
  [{ format: 'text' }, 'must have a "pattern"'],
  [{ format: 'text', pattern: '\\d+' }, 'no named group'],
  [{ format: 'text', pattern: '(?<a>.)\\1' }, 'cannot be used'],
])('freezing refuses %j', (file, cause) => {
  expect(() => checkSaveRules('quest', rulesFor(file, { path: '$.a' }))).toThrow(cause);
});
