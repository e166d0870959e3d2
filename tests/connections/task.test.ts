import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { formatAction, readDesktopAction } from '../../src/model/actions.js';
import { fillPlaceholders } from '../../src/record/connections/placeholders.js';
import { DeviceState } from '../../src/record/device.js';
import { keyOfKeysym, keysOfName, keysymOfKey } from '../../src/system/x11-keys.js';
import { agent, newPath, playedHere, shortRubric } from '../record/support.js';

const TASK = `It's "all" of $(exit 1) \`exit 1\` $HOME \\ *  {task}\nline two`;

test.each([
  ['{task}', TASK],
  ['"{task}"', TASK],
  ["'{task}'", TASK],
  ['--task={task}x', `--task=${TASK}x`],
  [`"it's {task}, {task}"`, `it's ${TASK}, ${TASK}`],
  [`'a "b\\'{task}`, `a "b\\${TASK}`],
  [`"a \\" ({task}"`, `a " (${TASK}`],
  [`"\\\\"{task}`, `\\${TASK}`],
  [`"$(printf %s {task})"`, TASK],
  [`"$(printf %s '{task}') {task}"`, `${TASK} ${TASK}`],
  [`"$\{task}"`, 'its own'],
  ['\\{task}', '{task}'],
  ['{other}', '{other}'],
])('the word %s is one argument', (word, expected) => {
  const command = fillPlaceholders(`printf '<%s>' ${word}`, { task: 'T' });
  expect(execFileSync('/bin/sh', ['-c', command], { env: { T: TASK, task: 'its own' } }).toString()).toBe(
    `<${expected}>`,
  );
});

test('the task has the brief, the screen and the pace, and never the seed', async () => {
  const file = newPath('task');
  const command = `test {task} = "$TICKPROOF_TASK" && printf %s {task} > ${file} && ${agent()}`;
  await playedHere({ agent: command, pace: 'ticks:20', rubric: await shortRubric({ seeds: ['987654321'] }) });
  const task = readFileSync(file, 'utf8');
  expect(task).toMatch(/640 by 480.*press X Y.*one attempt.*20 ticks.*after 3 turns.*Switch off every lamp/s);
  expect(task).not.toContain('987654321');
});

const screen = { width: 100, height: 50 };
const ALL = [
  'down Tab',
  'down A',
  'move-by -7 900',
  'scroll up 1 2',
  'press middle 1 2',
  'press 120 -1',
  'down 1',
  'down 7',
];

test('a game gets only what it has', () => {
  const fit = (game) => new DeviceState({ screen, ...game }).fit(ALL);
  expect(ALL.map(readDesktopAction).map(formatAction)).toEqual(ALL);
  expect(fit({ keys: null })).toEqual(ALL.with(5, 'press 99 0'));
  expect(fit({ keys: ['A'] })).toEqual(['down A', 'move 43 49', 'press 99 0']);
  expect(fit({ keys: [], actions: ['wait', 'left'] })).toEqual(['1']);
});

test.each([
  ['a', ['A']],
  ['A', ['SHIFT', 'A']],
  ['!', ['SHIFT', '1']],
  ['question', ['SHIFT', 'slash']],
  ['KP_Enter', ['ENTER']],
  ['UP', ['UP']],
  ['ctrl', ['Control_L']],
  ['Page_Up', ['Prior']],
  ['é', ['eacute']],
  ['猫', ['0x100732b']],
  ['constructor', undefined],
])('the key %s is %j', (name, keys) => {
  expect(keysOfName(name)).toEqual(keys);
  expect(keys?.map(keysymOfKey).map(keyOfKeysym)).toEqual(keys);
});
