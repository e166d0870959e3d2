import { join } from 'node:path';
import { quote } from 'shell-quote';
import { describe, expect, test } from 'vitest';
import { loadRubric } from '../src/rubric/find.js';
import { mcpClient, SENDERS, scrotAgent, sendSolution } from '../tests/connections/support.js';
import { played } from '../tests/record/support.js';
import { ROOT } from '../tests/support/cli.js';
import { condaBin } from './support.js';

const pyautogui = () =>
  quote([
    join(condaBin('python=3.12', 'pyautogui', 'pillow'), 'python'),
    join(ROOT, 'conformance/agents/balloons_pyautogui.py'),
  ]);

describe.each(['ticks:3', 'clock:60'])('a real client wins from the pixels at %s', (pace) => {
  test.each([
    ['scrot and xdotool', 'x11', () => scrotAgent],
    ['pyautogui', 'x11', pyautogui],
    ['the MCP SDK 1.x', 'mcp', () => mcpClient('1', 'balloons')],
    ['the MCP SDK 2.x', 'mcp', () => mcpClient('2', 'balloons')],
  ])('%s', async (_, via, agent) => {
    const { episode } = await played({ agent: agent(), via, pace, games: ['balloons'] });
    expect(episode).toMatchObject({ verdict: 'verified', origin: 'live', outcome: 'won' });
  });
});

describe.each(Object.keys(SENDERS))("the solver's inputs, sent through %s", (via) => {
  test.each(Object.keys(loadRubric('arcade').rubric.games))('win %s on the same tick', async (game) => {
    const { episode, ticks } = await sendSolution(game, via);
    expect(episode).toMatchObject({ verdict: 'verified', outcome: 'won', ticks });
  });
});
