import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { progressSeal } from '../../src/formats/native/write/episode-writer.js';
import { RunWriter } from '../../src/formats/native/write/run-writer.js';
import { digestOf } from '../../src/model/digest.js';
import { record } from '../../src/record/record.js';
import { tickproof, until } from '../support/cli.js';
import { asPrinted } from '../support/errors.js';
import { copyOf, editText, OTHER_KEY, problemsOf } from '../support/runs.js';
import {
  agent,
  HERE,
  jsonLines,
  newPath,
  playedHere,
  QUICK_KEY,
  sheetOf,
  shortRubric,
  startRecord,
} from './support.js';

const rubric = await shortRubric({ seeds: ['0', '1'] });

async function kill({ child, done }) {
  child.kill('SIGKILL');
  await done;
}

/** A run in tick mode that was killed while its agent thought about tick 30 of its first episode. */
async function interruptedRun() {
  const [out, log, waitFor] = [newPath(), newPath('log'), newPath('go')];
  const command = agent({ log, seen: true, waitAt: 30, waitFor });
  const referee = startRecord({ agent: command, pace: 'ticks:6', rubric, out });
  await until(
    () => jsonLines(log).length === 6 && readFileSync(join(out, 'lamps-0/inputs.txt'), 'utf8').includes('\n24 '),
  );
  await kill(referee);
  writeFileSync(waitFor, '');
  return { out, log, command };
}

describe('a run that was killed in the middle of an episode', async () => {
  const { out, log, command } = await interruptedRun();
  const resume = (run, more = {}) => playedHere({ out: run, agent: command, rubric, resume: true, ...more });

  test('is unscored, then goes on from its logged inputs, and the sheet says so', async () => {
    expect(problemsOf(await sheetOf(out, rubric)).map(({ code }) => code)).toEqual(['still-open', 'not-played']);
    const { sheet, episode } = await resume(copyOf(out));
    expect(
      jsonLines(log)
        .slice(5, 8)
        .map(({ tick }) => tick),
    ).toEqual([30, 30, 36]);
    expect(episode).toMatchObject({ verdict: 'verified', interruptions: [{ tick: 30 }], activity: { inputs: 10 } });
    expect([sheet.score, episode.attempts, sheet.episodes[1].interruptions]).toEqual([0, undefined, undefined]);
  });

  test('goes on when the kill came between two logs, or within a line', async () => {
    const run = copyOf(out);
    editText(join(run, 'lamps-0/inputs.txt'), (text) => text.slice(0, -5));
    writeFileSync(join(run, 'lamps-0/frames.txt'), '');
    appendFileSync(join(run, 'lamps-0/decisions.jsonl'), '{"nonce":"12');
    // On a slow machine a checkpoint has sealed these lines, so the seal is put back to the first.
    const home = { runDigest: digestOf(readFileSync(join(run, 'run.json'))), key: QUICK_KEY };
    const nothing = { files: new Map(), attempts: [], interruptions: [], state: {} };
    writeFileSync(join(run, 'lamps-0/episode.seal.json'), progressSeal(home, 'lamps-0', nothing));
    expect((await resume(run)).episode).toMatchObject({ verdict: 'verified', interruptions: [{ tick: 30 }] });
  });

  test('gives no second try after a fault that was logged', async () => {
    const run = copyOf(out);
    const last = {
      nonce: 'f'.repeat(32),
      tick: 30,
      reply: null,
      pauseUs: 1,
      responseUs: 1,
      fault: { how: 'agent-crashed' },
    };
    appendFileSync(join(run, 'lamps-0/decisions.jsonl'), `${JSON.stringify(last)}\n`);
    expect((await resume(run)).episode).toMatchObject({
      verdict: 'verified',
      ticks: 30,
      ended: { how: 'agent-crashed' },
    });
  });

  test.each([
    [{ pace: 'ticks:3' }, /another pace, ticks:6/],
    [{ agent: agent() }, /another agent/],
    [{ agent: 'builtin:solver' }, /another agent/],
    [{ rubric: undefined }, /--rubric/],
    [{ rubric: 'arcade' }, /another rubric/],
    [{ seeds: [0] }, /other games or seeds/],
    [{ idleTimeout: 9 }, /--idle-timeout/],
    [{ witnessed: true }, /no --witnessed/],
    [{ model: 'other' }, /another --model/],
    [{ key: OTHER_KEY }, /another key/],
    [{ resume: false, pace: 'ticks:6' }, /--resume/],
  ])('is refused with %o', async (change, message) => {
    await expect(asPrinted(resume(copyOf(out), change))).rejects.toThrow(message);
  });

  test('is refused once the open episode, or its decisions, have gone', async () => {
    const [gone, rewound] = [copyOf(out), copyOf(out)];
    rmSync(join(gone, 'lamps-0'), { recursive: true });
    await expect(resume(gone)).rejects.toThrow(/lamps-0 was started/);
    writeFileSync(join(rewound, 'lamps-0/decisions.jsonl'), '');
    await expect(resume(rewound)).rejects.toThrow(/Cannot go on/);
  });
});

test.concurrent.each([
  ['clock:60', agent({ think: 30 }), 3, [20, 400]],
  ['ticks:2', agent({ think: 3 }), 3, [0, 150]],
  ['ticks:2', 'builtin:random', 12, [0, 20]],
])('kill -9 again and again at %s of %s loses no finished episode', async (pace, command, episodes, delays) => {
  const seeds = Array.from({ length: episodes }, (_, seed) => String(seed));
  const [out, suite] = [newPath(), await shortRubric({ seeds, limitTicks: 20 })];
  const options = { agent: command, pace, rubric: suite, out, jobs: 2 };
  const seal = (seed) => readFileSync(join(out, `lamps-${seed}/episode.seal.json`), 'utf8');
  const finished = new Map();
  const state = () =>
    seeds
      .map(
        (seed) =>
          `${existsSync(join(out, `lamps-${seed}`)) && jsonLines(join(out, `lamps-${seed}/decisions.jsonl`)).length}`,
      )
      .join();

  for (const delay of delays) {
    const before = state();
    const referee = startRecord(options, ['--resume']);
    await until(() => state() !== before || referee.child.exitCode !== null);
    await sleep(delay);
    await kill(referee);
    const sheet = await sheetOf(out, suite);
    expect(sheet.episodes.map(({ verdict }) => verdict)).not.toContain('rejected');
    for (const { seed, verdict } of sheet.episodes)
      if (verdict === 'verified' && !finished.has(seed)) finished.set(seed, seal(seed));
  }
  const { sheet } = await playedHere({ ...options, ...HERE, resume: true });
  expect([sheet.score, problemsOf(sheet)]).toEqual([0, []]);
  for (const [seed, text] of finished) expect(seal(seed)).toBe(text);
});

test.concurrent('a built-in agent goes on with an open episode too', async () => {
  const options = { agent: 'builtin:random', pace: 'ticks:6', rubric, key: QUICK_KEY, jobs: 1, out: newPath() };
  const stop = () => {
    throw new Error('stop');
  };
  await expect(record({ ...options, onEpisode: stop })).rejects.toThrow('stop');
  (await (await RunWriter.open(options.out, QUICK_KEY)).begin({ game: 'lamps', seed: '1' })).release();
  const { sheet } = await playedHere({ ...options, resume: true });
  expect([sheet.score, sheet.episodes[1].interruptions]).toMatchObject([0, [{ tick: 0 }]]);
});

test.concurrent('an agent that never started gets its cell back, from --out and --agent alone', async () => {
  const [out, needs] = [newPath(), newPath('installed')];
  const args = ['record', '--agent', agent({ needs }), '--out', out];
  expect((await tickproof([...args, '--rubric', 'starter-v1', '--games', 'coin-run', '--seeds', '1000'])).code).toBe(3);
  writeFileSync(needs, '');
  expect((await tickproof([...args, '--resume'])).code).toBe(0);
  const [episode] = (await sheetOf(out)).episodes;
  expect(episode).toMatchObject({
    verdict: 'verified',
    attempts: [{ reason: expect.stringContaining('never started') }],
  });
});
