import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { actionsIn, asker } from './turns.mjs';

/** The model's words reach xdotool, which can also run programs, so only these forms pass. */
const COMMAND =
  /^(?:mousemove \d{1,4} \d{1,4}|mousemove_relative -- -?\d{1,4} -?\d{1,4}|(?:click|mousedown|mouseup) [1-7]|key(?:down|up)? \w+(?:\+\w+)*|sleep \d(?:\.\d+)?)$/;
const FORM = `Answer with JSON: {"actions": [...], "note": "what to remember"}. Each action is one xdotool command:
mousemove X Y, mousemove_relative -- DX DY, click B, mousedown B, mouseup B, key K, keydown K, keyup K or sleep SECONDS.
B is 1 for the left button and 3 for the right. K is a keysym, such as a, Return, space or Up.`;
const DRAW_MS = 20;

function screenshot() {
  const folder = mkdtempSync(join(tmpdir(), 'screen-'));
  try {
    execFileSync('scrot', [join(folder, 'screen.png')]);
    return readFileSync(join(folder, 'screen.png'), 'base64');
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function xdotool(command) {
  try {
    execFileSync('xdotool', command.split(' '));
  } catch {
    // xdotool has said on standard error what the model got wrong.
  }
}

export async function play(task) {
  // Before it has seen the game, a missing program leaves the cell to be played again.
  for (const program of ['scrot', 'xdotool']) execFileSync('/bin/sh', ['-c', `command -v ${program}`]);
  const waits = process.env.TICKPROOF_PACE.startsWith('ticks');
  const ask = asker(`${task}\n\n${FORM}${waits ? '\nF1 is pressed for you once, after your last action.' : ''}`);
  for (;;) {
    const commands = actionsIn(await ask(screenshot()), (each) => COMMAND.test(each));
    for (const command of waits ? [...commands, 'key F1'] : commands) xdotool(command);
    await sleep(DRAW_MS);
  }
}
