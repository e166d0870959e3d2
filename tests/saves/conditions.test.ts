import { describe, expect, test } from 'vitest';
import { checkSaveRules } from '../../src/saves/check-rules.js';
import { fileMatcher } from '../../src/saves/globs.js';
import { describeMilestones, readSave } from '../../src/saves/read.js';
import { refusalOf } from '../support/refusal.js';
import { bytesOf, cleared, QUEST, rubricWith } from './support.js';

const at = (path, more = {}) => ({ file: 'save', path, ...more });
const rulesWith = (when, format = 'json', globs = ['save']) => ({
  evidence: 'saves',
  budgetSeconds: 1,
  files: { save: { format, globs } },
  ladder: [{ name: 'goal', points: 100, when }],
});
const inMemory = (save) => new Map(Object.entries(save).map(([path, file]) => [path, bytesOf(file)]));
const holds = async (when, file, format = 'json') =>
  (await readSave(inMemory({ save: file }), rulesWith(when, format))).shared.rungs[0].met;

const SAVE = { gold: 5, text: '12', name: 'Ann', none: null, empty: [], bag: { oak_log: 0, fir_log: 2, axe: 9 } };
const [YES, NO] = [at('$.gold'), at('$.silver')];

test.each([
  [YES, true],
  [NO, false],
  [at('$.empty'), false],
  [at('$.constructor'), false],
  [at('$.gold', { equals: 5 }), true],
  [at('$.gold', { equals: '5' }), false],
  [at('$.none', { equals: null }), true],
  [at('$.gold', { atLeast: 5, atMost: 5 }), true],
  [at('$.gold', { above: 5 }), false],
  [at('$.gold', { below: 5 }), false],
  [at('$.text', { above: 11, below: 13 }), true],
  [at('$.none', { atMost: 1 }), false],
  [at('$.name', { oneOf: ['Bob', 'Ann'] }), true],
  [at('$.name', { noneOf: ['Ann'] }), false],
  [at('$.silver', { noneOf: [1] }), false],
  [at('$.bag.*', { key: '*_log', atLeast: 2 }), true],
  [at('$.bag.*', { key: '*_log', atLeast: 3 }), false],
  [at('$[?@.axe > 8]'), true],
  [{ all: [YES, NO] }, false],
  [{ any: [NO, YES] }, true],
  [{ all: [YES, { not: NO }] }, true],
])('%j is %s', async (when, expected) => {
  expect(await holds(when, SAVE)).toBe(expected);
});

test('one XML path serves for one element and for many', async () => {
  const when = at("$.save.level[?@['@id'] == 2].stars", { atLeast: 3 });
  const level = (id, stars) => `<level id="${id}"><stars>${stars}</stars></level>`;
  expect(await holds(when, `<save>${level(2, 3)}</save>`, 'xml')).toBe(true);
  expect(await holds(when, `<save>${level(1, 0)}${level(2, 3)}</save>`, 'xml')).toBe(true);
  expect(await holds(when, `<save>${level(1, 3)}${level(2, 0)}</save>`, 'xml')).toBe(false);
});

test('a search of all levels reaches the deepest that a file may have', async () => {
  const deep = `${'<a>'.repeat(198)}<b>1</b>${'</a>'.repeat(198)}`;
  expect(await holds(at('$..b', { equals: 1 }), deep, 'xml')).toBe(true);
});

test('a damaged file does not make a "not" hold', async () => {
  expect(await holds({ not: NO }, '{')).toBe(false);
});

test('milestones change with a rung or a sign, and with nothing else', async () => {
  const of = (save) => describeMilestones(inMemory(save), QUEST);
  const one = await of(cleared(1));
  expect(await of(cleared(9, 1))).toBe(one);
  expect(await of(cleared(1, 2))).not.toBe(one);
  expect(await of({ 'slots/ann.json': { cleared: [1], god: true } })).not.toBe(one);
  expect(await of({ 'slots/ann.json': '{' })).toBeNull();
});

test.each([
  ['*.sav', 'a.sav', 'b/a.sav'],
  ['**/s?.sav', 'a/.b/s1.sav', 'a/s12.sav'],
  ['Slot [1] (copy)+{a}!.sav', 'Slot [1] (copy)+{a}!.sav', 'Slot 1 copy+a!.sav'],
  ['!a|b$', '!a|b$', 'c'],
  ['<player>/e\u0301.ini', 'ann/é.ini', 'a/b/é.ini'],
  ['*<player>.a.b', 'x.a.b', 'x.aab'],
])('the glob %s matches %s and not %s', (glob, yes, no) => {
  const kindsOf = fileMatcher(rulesWith(YES, 'json', [glob]));
  expect([kindsOf(yes).length, kindsOf(no).length]).toEqual([1, 0]);
});

describe('a freeze refuses', () => {
  test.each([
    [['../a'], 'empty, . or ..'],
    [['a//b'], 'empty, . or ..'],
    [['/a'], "from the save's folder"],
    [['C:/a'], "from the save's folder"],
    [['a\\b'], 'backslash'],
    [['a.{x,y}'], 'braces'],
    [['a**'], '** beside'],
    [['a '], 'space at one end'],
    [['<player>/<player>'], 'once'],
    [['<player>.json', 'b.json'], 'all or none'],
  ])('the globs %j', async (globs, cause) => {
    expect(await refusalOf(() => checkSaveRules('quest', rulesWith(YES, 'json', globs)))).toContain(cause);
  });

  test.each([
    [at('gold'), 'quest: The rung "goal" has the path gold, which is not JSONPath'],
    [{ any: [YES, at('$.a[')] }, 'not JSONPath'],
    [{ file: 'other', path: '$' }, 'the files are: save'],
    [{ file: 'save' }, 'no path'],
    [{}, 'exactly one of'],
    [{ ...YES, not: NO }, 'exactly one of'],
    [{ all: [YES], atLeast: 2 }, 'other fields'],
    [{ not: YES }, 'holds in a save with no files'],
    [at('$.a', { atleast: 1 }), 'unknown field, "atleast"'],
  ])('the condition %j', async (when, cause) => {
    await expect(rubricWith({ quest: rulesWith(when) })).rejects.toThrow(cause);
  });

  test('an XML path that steps over a list', async () => {
    const check = (path) => () => checkSaveRules('quest', rulesWith(at(path), 'xml'));
    for (const path of ['$.save.player.gold', "$..player['@id']"])
      expect(await refusalOf(check(path))).toContain('Put [*] after');
    for (const path of ['$.save.player[*].gold', "$.save['@v']", '$.save.player..gold'])
      expect(check(path)).not.toThrow();
  });

  test('a format that is not in the table', async () => {
    await expect(rubricWith({ quest: rulesWith(YES, 'toString') })).rejects.toThrow(
      ': games.quest.files.save.format must be one of ["json","nbt","xml","ini"',
    );
  });

  test('an incidental path that is not JSONPath', () => {
    const files = { slot: { ...QUEST.files.slot, incidental: ['savedAt'] } };
    expect(() => checkSaveRules('quest', { ...QUEST, files })).toThrow('"incidental" of "slot" has the path savedAt');
  });

  test('files that nothing reads', () => {
    const files = { ...QUEST.files, extra: { format: 'ini', globs: ['a.ini'] } };
    expect(() => checkSaveRules('quest', { ...QUEST, files })).toThrow('No condition reads the files "extra"');
  });
});
