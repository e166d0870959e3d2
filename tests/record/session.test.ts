import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, describe, expect, test } from 'vitest';
import { CONNECTIONS } from '../../src/record/connections/table.js';
import { arcade } from '../../src/replay/arcade.js';
import { newPath, played, shortRubric } from './support.js';

const rubric = await shortRubric({ limitTicks: 30 });
afterAll(() => void delete CONNECTIONS.test);

/** Plays through a connection of the test's own. With an engine given, it runs in this thread. */
function driven(timing, play, options) {
  const connect = (_, briefing) => ({ play: (session) => play(session, briefing) });
  CONNECTIONS.test = async () => ({ timing, connect });
  return played({ agent: 'unused', via: 'test', engine: arcade, rubric, ...options });
}
const inputsOf = (out) => readFileSync(join(out, 'lamps-0/inputs.txt'), 'utf8');

describe('a player that sends inputs at any time', () => {
  test('sees frames flow on a clock, which runs to its end, and has no response times', async () => {
    const seen = [];
    async function play(session, briefing) {
      expect(briefing).toMatchObject({ screen: { width: 640, height: 480 }, keys: expect.arrayContaining(['ESC']) });
      session.watch((_, tick) => seen.push(tick));
      session.act(['move 1 1']);
      await sleep(150);
      session.act(['move 2 2']);
    }
    const { out, sheet, episode } = await driven('episode', play, { pace: 'clock:30' });
    expect(episode).toMatchObject({ verdict: 'verified', ticks: 30, origin: 'live', wallSeconds: 1 });
    expect([sheet.latency, existsSync(join(out, 'lamps-0/decisions.jsonl'))]).toEqual([null, false]);
    expect(Number(/(\d+) move 2 2/.exec(inputsOf(out))[1])).toBeGreaterThanOrEqual(4);
    expect([seen.length > 2, seen.at(-1)]).toEqual([true, 30]);
  });

  test('lets time pass in tick mode, and an input that no update follows is not logged', async () => {
    async function play(session) {
      session.act(['down A']);
      session.act(['up A']);
      await session.advance();
      await session.advance();
      expect((await session.observe()).tick).toBe(6);
      session.act(['down B']);
      session.fail({ how: 'agent-exited' });
      expect(await session.observe()).toBe(null);
    }
    const { out, episode } = await driven('episode', play, { pace: 'ticks:3' });
    expect(episode).toMatchObject({ verdict: 'verified', ticks: 6, score: 0, ended: { how: 'agent-exited' } });
    expect(inputsOf(out)).toBe('0 down A\n0 up A\n');
  });

  test('is timed out if it never lets time pass', async () => {
    const { episode } = await driven('episode', async () => {}, { pace: 'ticks:3', idleTimeout: 0.05 });
    expect(episode).toMatchObject({ verdict: 'verified', ticks: 0, ended: { how: 'idle-timeout' } });
  });

  test('goes on from its inputs after an interruption', async () => {
    const run = { pace: 'ticks:10', out: newPath(), resume: true };
    async function breaks(session) {
      session.act(['move 5 5']);
      await session.advance();
      throw new Error('The display went away.');
    }
    async function finishes(session) {
      while (await session.observe()) await session.advance();
    }
    await expect(driven('episode', breaks, run)).rejects.toThrow('went away');
    const { episode } = await driven('episode', finishes, run);
    expect(episode).toMatchObject({ verdict: 'verified', ticks: 30, interruptions: [{ tick: 10 }] });
    expect(inputsOf(run.out)).toBe('0 move 5 5\n');
  });
});

describe('a player whose responses are timed', () => {
  test('cannot shorten one by looking again', async () => {
    async function play(session) {
      const { nonce } = await session.observe();
      await sleep(260);
      expect((await session.observe()).nonce).toBe(nonce);
      session.act([]);
      await session.advance();
    }
    const { sheet } = await driven('responses', play, { pace: 'ticks:30' });
    expect(sheet.latency).toMatchObject({ decisions: 1, passes: false });
  });

  test.each([
    ['acts unasked', async (session) => session.act([])],
    ['watches', async (session) => void session.watch(() => {})],
    ['skips a turn', (session) => session.advance()],
  ])('and that %s leaves the episode open', async (_, play) => {
    const out = newPath();
    await expect(driven('responses', play, { pace: 'ticks:3', out })).rejects.toThrow('observe, act, then advance');
    expect(existsSync(join(out, 'lamps-0/episode.json'))).toBe(false);
  });
});
