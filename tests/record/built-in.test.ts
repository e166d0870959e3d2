import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { record } from '../../src/record/record.js';
import { tickproof } from '../support/cli.js';
import { asPrinted } from '../support/errors.js';
import { filesIn } from '../support/runs.js';
import { agent, newPath, played, QUICK_KEY, shortRubric } from './support.js';

describe('built-in agents', () => {
  test('the solver wins every game, in simulated time', async () => {
    const { sheet } = await played({ agent: 'builtin:solver', pace: 'clock:60', jobs: 1 });
    expect(sheet).toMatchObject({ score: 12, origins: ['simulated'], latency: null, wallSeconds: null });
    expect(sheet.episodes[0].checks).toEqual(expect.arrayContaining(['decisions', 'timing']));
  });

  test.each(['random', 'idle'])('the %s agent leaves a run that verifies, whatever the turn', async (name) => {
    const rubric = await shortRubric({ games: { lamps: {}, rally: {} }, limitTicks: 300 });
    const { sheet } = await played({ agent: `builtin:${name}`, pace: 'ticks:7', rubric, jobs: 1 });
    expect(sheet).toMatchObject({ score: 0, agent: name });
    expect(sheet.activity.inputs > 0).toBe(name === 'random');
  });

  test('with one id and key, a run is the same byte for byte on any number of threads', async () => {
    const rubric = await shortRubric({ games: { lamps: {}, maze: {} }, seeds: ['1', '18446744073709551615'] });
    const bytes = async (jobs) => {
      const { out } = await record({
        agent: 'builtin:random',
        pace: 'clock:20',
        rubric,
        id: 'a'.repeat(32),
        key: QUICK_KEY,
        out: newPath(),
        jobs,
      });
      return filesIn(out).map((name) => [name, readFileSync(join(out, name), 'utf8')]);
    };
    const alone = await bytes(1);
    expect(alone).toHaveLength(2 + 4 * 5);
    expect(await bytes(2)).toEqual(alone);
  });

  test('in one thread they leave room between episodes for a signal to be heard', async () => {
    const events = [];
    const onEpisode = () => setImmediate(() => events.push('heard'));
    const onBegin = (id) => events.push(id);
    const rubric = await shortRubric({ seeds: ['0', '1'] });
    await record({
      agent: 'builtin:idle',
      pace: 'ticks:60',
      rubric,
      key: QUICK_KEY,
      out: newPath(),
      jobs: 1,
      onBegin,
      onEpisode,
    });
    expect(events.slice(0, 3)).toEqual(['lamps-0', 'heard', 'lamps-1']);
  });

  test('tags, games and seeds choose the cells', async () => {
    const rubric = await shortRubric({ games: { lamps: { tags: ['a'] }, maze: { tags: ['a', 'b'] }, echo: {} } });
    const ids = async (more) =>
      (await played({ agent: 'builtin:idle', pace: 'ticks:60', rubric, jobs: 1, ...more })).episodes.map(
        ({ id }) => id,
      );
    expect(await ids({ tags: ['a'] })).toEqual(['lamps-0', 'maze-0']);
    expect(await ids({ tags: ['a'], games: ['maze', 'echo'], seeds: [4, '4', 9n] })).toEqual(['maze-4', 'maze-9']);
  });
});

describe('a wrong call', () => {
  test.each([
    [{ games: ['chess'] }, /no game "chess".*balloons/],
    [{ tags: ['fun'] }, /tag "fun".*aiming/],
    [{ games: ['maze'], tags: ['words'] }, /nothing to play/],
    [{ seeds: ['-1'] }, /not a seed/],
    [{ seeds: [2 ** 60] }, /as a string/],
    [{ pace: 'clock:61' }, /not a pace/],
    [{ pace: undefined }, /--clock N or --ticks N/],
    [{ rubric: 'starter-v1' }, /does not allow clock:60/],
    [{ rubric: 'starter-v1', pace: 'ticks:1', seeds: ['4294967296'] }, /no seed 4294967296/],
    [{ rubric: 'portable-v1', pace: 'ticks:1' }, /doom/],
    [{ rubric: 'minecraft' }, /not a game that an engine can replay/],
    [{ agent: 'builtin:genius' }, /builtin:solver/],
    [{ witnessed: true }, /--witnessed is refused/],
    [{ totalTimeout: 5 }, /never waits/],
    [{ totalTimeout: 0 }, /above 0/],
    [{ jobs: 0 }, /--jobs/],
    [{ name: 'x'.repeat(301) }, /--name/],
  ])('%o is refused before anything is written', async (wrong, message) => {
    const out = newPath();
    await expect(
      asPrinted(record({ agent: 'builtin:idle', pace: 'clock:60', key: QUICK_KEY, out, ...wrong })),
    ).rejects.toThrow(message);
    expect(existsSync(out)).toBe(false);
  });

  test('a used --out is refused and left as it was', async () => {
    const out = newPath();
    mkdirSync(out);
    writeFileSync(join(out, 'notes.txt'), 'mine');
    const { code, stderr } = await tickproof(['record', '--agent', 'builtin:idle', '--ticks', '3', '--out', out]);
    expect([code, readdirSync(out)]).toEqual([2, ['notes.txt']]);
    expect(stderr).toContain('already in use');
  });
});

test('a run says which of its games are held out', async () => {
  const rubric = await shortRubric({ games: { lamps: { heldOut: { alias: 'secret-a' } } } });
  const { out } = await record({ agent: 'builtin:idle', pace: 'ticks:60', rubric, key: QUICK_KEY, out: newPath() });
  expect(JSON.parse(readFileSync(join(out, 'run.json'), 'utf8')).heldOut).toEqual({ lamps: 'secret-a' });
});

test('record never names a held-out game, even when the agent fails or the call is wrong', async () => {
  const rubric = await shortRubric({ games: { lamps: { heldOut: { alias: 'secret-a' } } } });
  const run = (...args) => tickproof(['record', '--rubric', rubric, '--ticks', '6', '--out', newPath(), ...args]);
  const results = await Promise.all([
    run('--agent', 'builtin:solver'),
    run('--agent', agent({ turn: 0, say: '{"nonce":"NONCE","actions":["lamps"]}' })),
    run('--agent', 'builtin:idle', '--games', 'chess'),
  ]);
  for (const { stdout, stderr } of results) {
    expect(stderr).toContain('secret-a');
    expect(stdout + stderr).not.toMatch(/lamps/i);
  }
});
