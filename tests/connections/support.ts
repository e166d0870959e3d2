import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { parseInputs } from '../../src/formats/input-log.js';
import { readAction } from '../../src/model/actions.js';
import { openRequestLog } from '../../src/record/agent/request-log.js';
import { CONNECTIONS } from '../../src/record/connections/table.js';
import { keysymOfKey } from '../../src/system/x11-keys.js';
import { newPath, playedHere } from '../record/support.js';
import { ROOT } from '../support/cli.js';

export const inputsOf = (out, id = 'lamps-0') => parseInputs(readFileSync(join(out, id, 'inputs.txt')), 'inputs');
export const inputLines = (out, id?) => inputsOf(out, id).map(({ tick, action }) => `${tick} ${action}`);

function fileOf(text) {
  const file = newPath('plan');
  writeFileSync(file, text);
  return file;
}

export const scrotAgent = quote(['python3', join(ROOT, 'examples/agents/balloons-x11.py')]);

export const mcpClient = (line, plan) =>
  `${quote([process.execPath, join(ROOT, 'tests/connections/agents/mcp.mjs'), line])} {mcp-config} ${quote([plan])}`;

/** An agent that makes these calls, and the file that gets their results. */
export function mcpAgent(calls, line = 'plain') {
  const plan = fileOf(JSON.stringify(calls));
  return { agent: mcpClient(line, plan), results: `${plan}.out` };
}

const XDOTOOL_NAMES = { SPACE: 'space', ENTER: 'Return', ESC: 'Escape' };

/** For each connection, the command of an agent that sends these turns, each a list of actions. */
export const SENDERS = {
  stdio(turns) {
    const script = `const turns = JSON.parse(require('fs').readFileSync(process.argv[1]));
      console.log('{"ready":true}');
      require('readline').createInterface({ input: process.stdin }).on('line', (line) =>
        console.log(JSON.stringify({ nonce: JSON.parse(line).nonce, actions: turns.shift() })));`;
    return quote([process.execPath, '-e', script, fileOf(JSON.stringify(turns))]);
  },
  x11(turns) {
    function command({ verb, key, button, x, y }) {
      if (key) return `key${verb} --delay 0 0x${keysymOfKey(key).toString(16)}`;
      return verb === 'move'
        ? `mousemove ${x} ${y}`
        : `mouse${verb === 'press' ? 'down' : 'up'} ${button === 'left' ? 1 : 3}`;
    }
    const lines = turns.flatMap((actions) => [...actions.map(readAction).map(command), 'key --delay 0 F1']);
    return quote(['xdotool', fileOf(`${lines.join('\n')}\n`)]);
  },
  mcp(turns) {
    const calls = [];
    for (const actions of turns.map((each) => each.map(readAction))) {
      for (const { verb, key, button, x, y } of actions) {
        if (key) calls.push([`key_${verb}`, { text: XDOTOOL_NAMES[key] ?? key.toLowerCase() }]);
        else if (verb === 'move') calls.push(['mouse_move', { coordinate: [x, y] }]);
        else if (button === 'left') calls.push([verb === 'press' ? 'left_mouse_down' : 'left_mouse_up', {}]);
      }
      if (actions.some(({ verb, button }) => verb === 'press' && button === 'right')) calls.push(['right_click', {}]);
      else if (calls.at(-1)?.[0] === 'advance') calls.at(-1)[1].turns++;
      else calls.push(['advance', { turns: 1 }]);
    }
    return mcpAgent(calls).agent;
  },
};

/** Plays a game at `ticks:3` with the solver, and then sends the same inputs through a connection. */
export async function sendSolution(game, via, rubric?) {
  const run = { pace: 'ticks:3', games: [game], rubric };
  const solved = await playedHere({ ...run, agent: 'builtin:solver' });
  const turns = Array.from({ length: Math.ceil(solved.episode.ticks / 3) }, () => []);
  for (const { tick, action } of inputsOf(solved.out, `${game}-0`)) turns[tick / 3].push(action);
  const { episode } = await playedHere({ ...run, via, agent: SENDERS[via](turns) });
  return { episode, ticks: solved.episode.ticks };
}

/** Runs an agent against a stand-in for a desktop game, which takes every action. Gives the actions that reached it. */
export async function onDesktop(
  via,
  command,
  frame = { width: 1001, height: 333, rgb: new Uint8Array(1001 * 333 * 3) },
) {
  const actions = [];
  const { width, height } = frame;
  const briefing = {
    game: 'any',
    instructions: 'Win.',
    pace: { mode: 'clock', n: 60 },
    screen: { width, height },
    keys: null,
  };
  const requests = openRequestLog(() => {});
  const launch = {
    command,
    env: process.env,
    requestLog: requests.path,
    startSeconds: 60,
    host: '127.0.0.1',
    sandbox: null,
    shared: [],
    outputFile: newPath('output'),
  };
  const agent = await (await CONNECTIONS[via]()).connect(launch, briefing);
  await agent.ready();
  const ending = await new Promise((leave) => {
    agent.play({
      ended: new Promise(() => {}),
      observe: async () => ({ frame }),
      act: (more) => actions.push(...more),
      advance: () => new Promise((resolve) => setTimeout(resolve, 16)),
      watch: (listener) => listener(frame, 0),
      fail: leave,
      leave,
    });
  });
  const said = await agent.stop();
  requests.close();
  return { actions, ending, said };
}
