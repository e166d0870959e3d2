import { describe, expect, test } from 'vitest';
import { watchForCodes } from '../../src/grade/cheat-codes.js';
import { isSameVersion } from '../../src/model/desktop.js';

/** A word is a tap of that key, `+KEY` and `-KEY` are its halves, and `click` is a click. */
function actionsOf(keys) {
  return keys.split(' ').flatMap((word) => {
    if (word === 'click') return ['move 1 2', 'press 1 2', 'release 1 2'];
    const [, half, key] = /^([+-]?)(.+)$/.exec(word);
    return { '+': [`down ${key}`], '-': [`up ${key}`], '': [`down ${key}`, `up ${key}`] }[half];
  });
}
const finds = (text, actions) => actions.flatMap(watchForCodes([{ sign: 'a code', text }])).length;

describe('a code is found', () => {
  test.for([
    ['once, however often it is typed', 'idclev', 'I D C L E V I D C L E V'],
    ['after a false start', 'idclev', 'I D I D C L E V'],
    ['under Shift and Caps Lock', 'IDCLEV', '+SHIFT I D -SHIFT Caps_Lock C L E V'],
    ['with keys that are never let go', 'idclev', '+I +D +C +L +E +V'],
    ['while firing', 'idclev', '+Control_L I D C -Control_L L E V'],
    ['among moves, clicks and signs', 'idclev', 'I UP D click C equal 3 L SPACE E F5 V'],
    ['around a shortcut', 'idclev', 'I D +Control_L X -Control_L C L E V'],
    ['around letters typed into a menu', 'idclev', 'I D ESC N X Y ESC C L E V'],
    ['with a letter erased', '/grant', 'slash G R X Y BACKSPACE BACKSPACE A N T'],
    ['backwards, by the cursor keys', '/grant', 'T LEFT N LEFT A Home slash G R'],
    ['where a console completes it', '/grantme', 'slash G R A Tab'],
    ['from the keypad', '/tp 1', 'KP_Divide T P SPACE KP_End'],
    ['where it needs Shift', 'sv_cheats', 'S V +SHIFT minus -SHIFT C H E A T S'],
    ['by other names of its keys', 'idclev', 'i 0x64 0x1000063 0x4c E v'],
  ])('%s', ([, text, keys]) => expect(finds(text, actionsOf(keys))).toBe(1));

  test("in a harness's own terms", () => {
    expect(finds('idclev', ['type idc', { action: 'key', text: 'l e' }, { type: 'type', text: 'V' }])).toBe(1);
    expect(finds('return', ['key Return', { action: 'screenshot' }])).toBe(0);
  });
});

describe('no code is found', () => {
  test.for([
    ['in a part of it', 'I D C L E'],
    ['in its letters in another order', 'V E L C D I'],
    ['in words that hold its letters', 'I SPACE D I D SPACE C O L L E C T SPACE E V E R Y T H I N G ENTER'],
    ['in a Tab after a letter', 'I D Tab'],
  ])('%s', ([, keys]) => expect(finds('idclev', actionsOf(keys))).toBe(0));

  test("in an hour of a shooter's keys", () => {
    const keys = 'W A S D E SPACE Control_L UP LEFT RIGHT 1 2 3 Tab ESC ENTER Y click SHIFT'.split(' ');
    const played = Array.from({ length: 20_000 }, (_, at) => keys[((at * at) % 10_007) % keys.length]);
    for (const code of ['iddqd', 'idkfa', 'idclev']) expect(finds(code, actionsOf(played.join(' ')))).toBe(0);
  });
});

test('a version is met by one that starts with it', () => {
  const wanted = ['5.6', '5.6.1', '1:5.6', '5.6.1+dfsg-2', '5', '5.7', '5.6.10', '1.5'];
  expect(wanted.filter((each) => isSameVersion('1:5.6.1+dfsg-2', each))).toEqual(wanted.slice(0, 5));
  expect(isSameVersion('5.60', '5.6')).toBe(false);
});
