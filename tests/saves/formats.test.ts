import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import nbt from 'prismarine-nbt';
import { describe, expect, test } from 'vitest';
import { SaveDamage } from '../../src/saves/damage.js';
import { parseSave, unpack } from '../../src/saves/parse.js';
import { expectDamage } from './damage.js';
import { bytesOf, nbtFile } from './support.js';

const parse = async (format, file, more = {}) => parseSave({ format, ...more }, unpack(bytesOf(file)));
const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const SEEDED = { seed: 20, numRuns: 300 };

describe('NBT', () => {
  test('is read as prismarine-nbt writes it', async () => {
    const name = fc.stringMatching(/^[a-zé日][a-z :]{0,5}$/);
    const pair = (tag, plain = tag.value) => ({ tag, plain });
    const { compound } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.integer({ min: -128, max: 127 }).map((n) => pair(nbt.byte(n))),
        fc.integer({ min: -32768, max: 32767 }).map((n) => pair(nbt.short(n))),
        fc.integer().map((n) => pair(nbt.int(n))),
        fc.integer({ min: 0 }).map((n) => pair(nbt.long([1, n]), 2 ** 32 + n)),
        fc.double({ noNaN: true }).map((n) => pair(nbt.double(n))),
        name.map((text) => pair(nbt.string(text))),
        fc.array(fc.integer()).map((items) => pair(nbt.intArray(items))),
        fc.array(fc.integer({ min: -128, max: 127 })).map((items) => pair(nbt.byteArray(items))),
        fc.array(name).map((items) => pair(nbt.list(nbt.string(items)), items)),
        tie('compound'),
      ),
      compound: fc.array(fc.tuple(name, tie('value')), { maxLength: 5 }).map((entries) => {
        const side = (which) => Object.fromEntries(entries.map(([key, each]) => [key, each[which]]));
        return pair(nbt.comp(side('tag')), side('plain'));
      }),
    }));
    const agrees = async ({ tag, plain }) => {
      expect(await parse('nbt', nbt.writeUncompressed(tag))).toEqual(plain);
    };
    await fc.assert(fc.asyncProperty(compound, agrees), SEEDED);
  });

  test("keeps a long exact, a float short, and Java's text", async () => {
    const file = hex('0a0000 0c000161 00000001 7fffffffffffffff 05000162 3dcccccd 08000163 0008 c080 eda0bd edb880 00');
    expect(await parse('nbt', file)).toEqual({ a: ['9223372036854775807'], b: 0.1, c: '\0😀' });
  });
});

test('XML has every element in a list, and typed values', async () => {
  const text = `\ufeff<?xml version="1.0"?>\r\n<!DOCTYPE save SYSTEM "save.dtd"><save v="2"><!-- note -->\r\n
    <level id="007" done="True">1.50</level><name>Ren&#233; &amp; <![CDATA[<b>]]></name><none/></save>`;
  expect(await parse('xml', text)).toEqual({
    save: { '@v': 2, level: [{ '@id': '007', '@done': true, '#text': 1.5 }], name: ['René &<b>'], none: [''] },
  });
});

test('INI has sections and typed values, however it was saved', async () => {
  const text =
    '\ufefftop=1\r\n; note\r\n  [Progress]\r\nlevel = "3.000000"\r\ndone=False\r\n[a.b]\r\nid=76561198000000001\r\n';
  expect(await parse('ini', text)).toEqual({
    top: 1,
    Progress: { level: 3, done: false },
    a: { b: { id: '76561198000000001' } },
  });
});

test('JSON may have a BOM, and be gzipped', async () => {
  expect(await parse('json', gzipSync('\ufeff{"a": 1}\r\n'))).toEqual({ a: 1 });
});

const LAUGHS = '<!DOCTYPE a [<!ENTITY x "ha"><!ENTITY y "&x;&x;">]><a>&y;</a>';

test.each([
  ['json', 'it is empty', () => ''],
  ['json', 'it is not valid JSON', () => '{"a": [1,'],
  ['json', 'it is UTF-16 text, which needs "encoding": "utf-16le"', () => Buffer.from('\ufeff{}', 'utf16le')],
  ['json', 'more than 200 levels', () => '['.repeat(100_000) + ']'.repeat(100_000)],
  ['json', 'more than 4000000 values', () => `[${'0,'.repeat(4_000_000)}0]`],
  [
    'nbt',
    'unpacks to more than the limit of 64 MiB',
    () => Buffer.concat(Array(5000).fill(gzipSync(Buffer.alloc(2 ** 20)))),
  ],
  ['nbt', 'gzip data is damaged or cut short', () => nbtFile({ a: 1 }).subarray(0, 20)],
  ['nbt', 'NBT data is cut short', () => hex('0a0000 03000161 00')],
  ['nbt', 'it is not NBT', () => 'hello'],
  ['nbt', 'bytes after the end', () => hex('0a0000 00 00')],
  ['nbt', 'claims 2147483647 items', () => hex('0a0000 09000161 00 7fffffff 00')],
  ['nbt', 'claims -1 items', () => hex('0a0000 07000161 ffffffff 00')],
  ['nbt', 'unknown type 13', () => hex('0a0000 0d000161 00')],
  [
    'nbt',
    'more than 4000000 values',
    () => Buffer.concat([hex('0a0000 07000161 01000000'), Buffer.alloc(2 ** 24 + 1)]),
  ],
  ['nbt', 'more than 200 levels', () => hex('0a0000'.repeat(100_000))],
  ['nbt', 'more than 200 levels', () => hex(`0a0000 090000 ${'0900000001'.repeat(100_000)}`)],
  ['xml', 'declares XML entities', () => LAUGHS],
  ['xml', 'declares XML entities', () => '<!DOCTYPE a [<!ENTITY x SYSTEM "other.xml">]><a>&x;</a>'],
  ['xml', 'not well-formed', () => '<a><b>1</b>'],
  ['xml', 'more than 200 levels', () => '<a>'.repeat(100_000) + '</a>'.repeat(100_000)],
  ['xml', 'over the limit of 1 MiB', () => `<a>${'x'.repeat(2 ** 21)}</a>`],
  ['xml', 'one root', () => '<a/><a/>'],
  ['ini', 'do not nest', () => '[a]\nb=null\n[a.b.c]\nd=1'],
  ['ini', 'over the limit of 4 MiB', () => 'a=1\n'.repeat(2 ** 20 + 1)],
  ['ini', 'NUL bytes', () => Buffer.alloc(64)],
  ['ini', 'more than 200 levels', () => `[${'a.'.repeat(100_000)}a]\nb=1`],
  ['ini', 'a section and a key of the same name', () => 'a=1\n[a]\nb=2'],
])('bad %s says: %s', async (format, cause, make) => {
  await expectDamage(parse(format, make()), cause);
});

test.each([
  ['json', '{"a": [1, {"b": "c"}], "d": null}'],
  ['nbt', unpack(nbtFile({ a: { b: ['c', 'd'], e: 1 } }))],
  ['xml', '<?xml version="1.0"?><!DOCTYPE a><a b="1"><c>&amp;&#65;</c><![CDATA[x]]><!-- y --></a>'],
  ['ini', 'a=1\n[b.c]\nd[]="e"\n[b]\nf=null'],
])('%s with any bytes changed is read, or is called damaged', async (format, file) => {
  const edits = fc.array(fc.tuple(fc.nat(file.length - 1), fc.nat(255)), { minLength: 1, maxLength: 4 });
  async function endsWell(changes) {
    const bytes = Buffer.from(file);
    for (const [at, byte] of changes) bytes[at] = byte;
    expect(
      await parse(format, bytes).then(
        () => true,
        (error) => error instanceof SaveDamage,
      ),
    ).toBe(true);
  }
  await fc.assert(fc.asyncProperty(edits, endsWell), SEEDED);
});

test("YAML's sets and ordered maps keep what they hold", async () => {
  const file = 'cheats: !!set {fly, god}\nlevels: !!omap [{one: 1}, {2: !!set {key}}]';
  expect(await parse('yaml', file)).toEqual({ cheats: ['fly', 'god'], levels: { one: 1, 2: ['key'] } });
});

test('a name is text, whatever it looks like', async () => {
  const name = '{"toString":1}';
  expect(await parse('ini', `['${name}']\n'${name}'=1`)).toEqual({ [name]: { [name]: 1 } });
  expect(await parse('godot', '{Vector2(1, 2): {{"a": 1}: 2}}')).toEqual({ '[1,2]': { '{"a":1}': 2 } });
});

const KEYS_IN_KEYS = `${'{'.repeat(40)}"a":1${'}:1'.repeat(39)}}`;

test.for([
  ['godot', 'key within a key', KEYS_IN_KEYS],
  ['ini', 'a list or a table', `a=${KEYS_IN_KEYS}`],
  ['godot', 'a closing ]', '[a=1 '.repeat(200_000)],
  ['ini', 'levels deep', `a='${'['.repeat(1000)}${']'.repeat(1000)}'`],
  ['yaml', 'as a key', 'a: !!omap [{[1]: 2}]'],
])('%s that would take far more than its size is refused: %s', async ([format, cause, file]) => {
  await expect(parse(format, file)).rejects.toThrow(cause);
});
