import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseAction } from '../../src/games/actions.js';
import { applyAction, freshControls } from '../../src/games/controls.js';
import { readStroke } from '../../src/games/kit/strokes.js';
import { groupBy } from '../../src/model/collections.js';
import { serveTools } from '../../src/record/connections/mcp/server.js';
import {
  allAtOnce,
  isRunning,
  jsonLines,
  newPath,
  played,
  playedHere,
  shortRubric,
  startRecord,
} from '../record/support.js';
import { ROOT, until } from '../support/cli.js';
import { inputLines, inputsOf, mcpAgent, mcpClient, onDesktop, sendSolution } from './support.js';

allAtOnce();
const rubric = await shortRubric({ limitTicks: 300 });

async function calling(calls, options = {}, line?) {
  const { agent, results } = mcpAgent(calls, line);
  return {
    ...(await playedHere({ agent, via: 'mcp', pace: 'ticks:10', rubric, ...options })),
    results: jsonLines(results),
  };
}

test.concurrent.each(['1', '2', '2-modern'])('the client %s of the SDK wins from the pixels', async (line) => {
  const { episode, sheet } = await playedHere({
    agent: mcpClient(line, 'balloons'),
    via: 'mcp',
    pace: 'ticks:20',
    games: ['balloons'],
  });
  expect(episode).toMatchObject({ verdict: 'verified', origin: 'live', outcome: 'won' });
  expect(sheet.latency).toBe(null);
});

test.concurrent.each(['anagram', 'mines'])("the solver's inputs win %s", async (game) => {
  const { episode, ticks } = await sendSolution(game, 'mcp');
  expect(episode).toMatchObject({ verdict: 'verified', outcome: 'won', ticks });
});

test.concurrent("the solver's drags win lasso", async () => {
  const { episode, ticks } = await sendSolution(
    'lasso',
    'mcp',
    await shortRubric({ games: { lasso: {} }, limitTicks: 10800 }),
  );
  expect(episode).toMatchObject({ verdict: 'verified', outcome: 'won', ticks });
});

test.concurrent('each tool gives a picture, and takes the turns that it should', async () => {
  const steps = [
    ['screenshot', {}],
    ['left_click', { coordinate: [1, 2] }, '0 move 1 2', '0 press 1 2', '10 release 1 2'],
    [
      'right_click',
      { text: 'shift' },
      '10 down SHIFT',
      '10 move 1 2',
      '10 press right 1 2',
      '20 release right 1 2',
      '20 up SHIFT',
    ],
    ['double_click', {}, '20 move 1 2', '20 press 1 2', '30 release 1 2', '30 press 1 2', '40 release 1 2'],
    [
      'left_click_drag',
      { start_coordinate: [3, 3], coordinate: [4, 4] },
      '40 move 3 3',
      '40 press 3 3',
      '50 move 4 4',
      '60 release 4 4',
    ],
    ['mouse_move', { coordinate: [5, 5] }, '70 move 5 5'],
    ['mouse_move_by', { dx: 2, dy: -9 }, '70 move 7 0'],
    ['left_mouse_down', {}, '70 press 7 0'],
    ['advance', { turns: 2 }],
    ['left_mouse_up', {}, '90 release 7 0'],
    ['key', { text: 'ctrl+Return Up' }, '90 down ENTER', '100 up ENTER', '100 down UP', '110 up UP'],
    ['type', { text: 'aB' }, '110 down A', '120 up A', '120 down SHIFT', '120 down B', '130 up B', '130 up SHIFT'],
    ['hold_key', { text: 'space', duration: 0.5 }, '130 down SPACE', '160 up SPACE'],
    ['key_down', { text: 'Left' }, '160 down LEFT'],
    ['wait', { duration: 1 }],
    ['key_up', { text: 'Left' }, '220 up LEFT'],
    ['scroll', { scroll_direction: 'down', scroll_amount: 3 }, '220 move 7 0'],
  ];
  const { out, results, episode } = await calling([...steps, ['advance', { turns: 99 }]]);
  expect(inputLines(out)).toEqual(steps.flatMap((step) => step.slice(2)));
  expect(results.map(({ hasPicture }) => hasPicture)).toEqual([...steps.map(() => true), false]);
  expect([results[10].text, results.at(-1).text]).toEqual([
    expect.stringContaining('Control_L'),
    expect.stringContaining('has ended'),
  ]);
  expect(episode).toMatchObject({ verdict: 'verified', ticks: 300 });
});

const DRAGS = [
  ['left_mouse_down', { coordinate: [1, 1] }],
  ['mouse_move', { coordinate: [2, 2] }],
  ['mouse_move_by', { dx: 1, dy: 1 }],
  ['left_mouse_up', { coordinate: [4, 4] }],
  ['left_click_drag', { start_coordinate: [5, 5], coordinate: [6, 6] }],
  ['left_click', { coordinate: [7, 7] }],
  ['mouse_move', { coordinate: [8, 8] }],
  ['type', { text: 'aa' }],
];

test.concurrent.each([
  ['ticks:1', 20],
  ['ticks:20', 300],
  ['clock:20', 100],
])('at %s the game sees each point of a drag, and each letter of a text', async (pace, limitTicks) => {
  const { out } = await calling([...DRAGS, ['wait', { duration: 9 }]], {
    pace,
    rubric: await shortRubric({ limitTicks }),
  });
  const controls = freshControls();
  const pen = { nib: null };
  const seen = [];
  for (const inputs of groupBy(inputsOf(out), ({ tick }) => tick).values()) {
    for (const { action } of inputs) applyAction(controls, parseAction(action));
    const stroke = readStroke(pen, controls);
    if (stroke) seen.push(`${stroke.began ? '<' : ''}${controls.pointer.x}${stroke.ended ? '>' : ''}`);
    if (controls.pressed.has('A')) seen.push('a');
    controls.pressed.clear();
  }
  expect(seen.join(' ')).toBe('<1 2 3 4> <5 6 6> <7 7> a a');
});

test.concurrent('a wrong call gets an error that says why, and does nothing', async () => {
  const wrong = [
    ['left_click', { coordinate: [640, 0] }, /off the screen.*639/],
    ['left_click', { x: 1, y: 2 }, /takes coordinate, text/],
    ['mouse_move', { coordinate: '1, 2' }, /expected array/],
    ['key', { text: 'a Jump' }, /"Jump" is not a key/],
    ['type', { text: 'a\u0007' }, /No key types/],
    ['wait', { duration: 1e9 }, /<=50/],
    ['mouse_move_by', {}, /dx and dy/],
    ['fly', {}, /no such tool.*left_click/],
  ];
  const { out, results, episode } = await calling([...wrong, ['advance', { turns: 30 }]], {}, '1');
  expect(results.slice(0, -1)).toMatchObject(
    wrong.map(([, , text]) => ({ isError: true, text: expect.stringMatching(text) })),
  );
  expect([inputLines(out), episode.ended.how]).toEqual([[], 'game-over']);
});

test.concurrent('on a clock a key is held over a tick, however slow the clock', async () => {
  const options = { pace: 'clock:2', rubric: await shortRubric({ limitTicks: 6 }) };
  const { out, results } = await calling(
    [
      ['key', { text: 'a' }],
      ['advance', {}],
    ],
    options,
  );
  expect(inputLines(out)).toEqual(['0 down A', '1 up A']);
  expect(results).toMatchObject([{ hasPicture: true }, { isError: true }]);
});

test.concurrent('a desktop game gets any key, the wheel and relative moves', async () => {
  const { agent } = mcpAgent([
    ['scroll', { coordinate: [1000, 1], scroll_direction: 'left' }],
    ['mouse_move_by', { dx: 500, dy: 0 }],
    ['type', { text: '?' }],
  ]);
  const { actions } = await onDesktop('mcp', agent);
  expect(actions.join()).toBe('move 1000 1,scroll left 1000 1,move-by 500 0,down SHIFT,down slash,up slash,up SHIFT');
});

describe.concurrent('an agent that has seen nothing has never started', () => {
  test.each([
    ['no-such-program', {}, 'not found'],
    ['exit 1', {}, 'called no tool'],
    ['sleep 99', { startTimeout: 0.2 }, 'did not connect'],
  ])('%s', async (agent, options, cause) => {
    const { episode } = await playedHere({ agent, via: 'mcp', pace: 'ticks:10', rubric, ...options });
    expect(episode).toMatchObject({
      verdict: 'unscored',
      ended: { how: 'agent-never-started', cause: expect.stringContaining(cause) },
    });
  });
});

test.concurrent.each([
  [{ idleTimeout: 0.5 }, 'idle-timeout'],
  [{ totalTimeout: 0.5 }, 'total-timeout'],
])('%j ends an episode', async (timeouts, how) => {
  const { episode } = await calling(
    [
      ['advance', {}],
      ['sleep', 99_000],
    ],
    timeouts,
  );
  expect(episode).toMatchObject({ verdict: 'verified', score: 0, ended: { how } });
});

test.concurrent('an isolated agent plays, with a video, beside another', async () => {
  const { sheet } = await played({
    ...{ agent: mcpClient('plain', 'balloons'), via: 'mcp', pace: 'ticks:6' },
    ...{
      rubric: await shortRubric({ seeds: ['1', '2'], limitTicks: 12 }),
      witnessed: true,
      allowRead: [ROOT],
      video: true,
      jobs: 2,
    },
  });
  expect(sheet.isolation).toBe('bubblewrap');
  const done = { verdict: 'verified', ticks: 12, checks: expect.arrayContaining(['video', 'timing']) };
  expect(sheet.episodes).toMatchObject([done, done]);
});

test.concurrent('after kill -9 nothing is left, and a resume lets go of the keys', async () => {
  const note = newPath('note');
  const first = mcpAgent([
    ['key_down', { text: 'a' }],
    ['advance', {}],
    ['sleep', 99_000],
  ]);
  const second = mcpAgent([['advance', { turns: 30 }]]);
  const agent = `if test -e ${note}; then ${second.agent}; else echo $$ $TICKPROOF_MCP_CONFIG > ${note}; exec ${first.agent}; fi`;
  const { child, out, again } = startRecord({ agent, via: 'mcp', pace: 'ticks:10', rubric });
  await until(() => existsSync(join(out, 'lamps-0/inputs.txt')) && inputLines(out).length > 0);
  const [pid, config] = readFileSync(note, 'utf8').trim().split(' ');
  expect([isRunning(pid), existsSync(config)]).toEqual([true, true]);
  child.kill('SIGKILL');
  await until(() => !isRunning(pid) && !existsSync(config), 'everything to go');
  const { episode } = await playedHere(again);
  expect(episode).toMatchObject({ verdict: 'verified', ticks: 300, interruptions: [{ tick: 10 }] });
  expect(inputLines(out)).toEqual(['0 down A', '10 up A']);
});

test.concurrent('only the whole URL reaches the tools', async () => {
  let requests = 0;
  const server = await serveTools('127.0.0.1', { tools: new Map(), onRequest: () => requests++ });
  const { status } = await fetch(new URL('/mcp', server.url), { method: 'POST' }).finally(server.close);
  expect([status, requests]).toEqual([404, 0]);
});

test.concurrent('a call runs once, and never where the SDK refuses it, whatever came before', async () => {
  const ran = [];
  const call = async (name) => ({ content: [{ type: 'text', text: `${name} ${ran.push(name)}` }] });
  const server = await serveTools('127.0.0.1', { tools: new Map(), onRequest() {}, call });
  const accept = 'application/json, text/event-stream';
  async function post(name, headers = {}, more = {}) {
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, ...more } });
    const sent = { method: 'POST', headers: { 'content-type': 'application/json', accept, ...headers } };
    return (await fetch(server.url, { ...sent, body: name === 'cut' ? body.slice(0, -1) : body })).text();
  }
  try {
    expect(await post('slow')).toContain('slow 1');
    expect(await post('quick')).toContain('quick 2');
    for (const refused of [
      ['html', { accept: 'text/html' }],
      ['text', { 'content-type': 'text/plain' }],
      ['version', { 'mcp-protocol-version': '1999-01-01' }],
      ['meta', {}, { _meta: { 'io.modelcontextprotocol/protocolVersion': 7 } }],
      ['list', {}, { arguments: [] }],
      ['cut'],
    ])
      expect(await post(...refused)).toContain('"error"');
    expect(await post('long', {}, { arguments: { text: 'a'.repeat(100_000) } })).toContain('long 3');
    expect(ran).toEqual(['slow', 'quick', 'long']);
  } finally {
    await server.close();
  }
});
