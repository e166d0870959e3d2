import { afterEach, expect, test, vi } from 'vitest';
import { spreadingRunner } from '../../src/verify/spreading.js';

const job = (size, rules = null) => ({ source: { entries: [{ size }] }, rules });

/** Runners that answer with their own name. `work` is a job in this thread, which moves the clock. */
function open(totalBytes, work, fault = undefined) {
  const state = { seconds: 0, started: 0, closed: [] };
  const runner = (name, run) => ({ run, close: async () => void state.closed.push(name) });
  const spreading = spreadingRunner(totalBytes, {
    here: runner('here', async () => {
      await work(state);
      return 'here';
    }),
    async startThreads(most) {
      if (fault) throw fault;
      state.started += most;
      return runner('threads', async () => 'threads');
    },
    spent: () => state.seconds,
  });
  return { state, spreading };
}

async function placesOf(jobs, work, totalBytes = jobs.length * 1000) {
  const { state, spreading } = open(totalBytes, work);
  const places = await Promise.all(jobs.map(spreading.run));
  await spreading.close();
  return { ...state, places, here: places.filter((place) => place === 'here').length };
}
const jobs = (count) => Array.from({ length: count }, () => job(1000));
const taking = (seconds) => (state) => {
  state.seconds += seconds;
};

afterEach(() => vi.useRealTimers());

test('a short run starts no thread, however slowly it warms up', async () => {
  const work = (state) => taking(state.seconds < 1 ? 0.5 : 0.02)(state);
  expect(await placesOf(jobs(100), work)).toMatchObject({ here: 100, started: 0, closed: ['here'] });
});

test('a long run moves to as many threads as it would repay, once that is known', async () => {
  expect(await placesOf(jobs(100), taking(0.25))).toMatchObject({ here: 6, started: 5, closed: ['here', 'threads'] });
});

test('runs that have not been opened yet count as work to come', async () => {
  expect(await placesOf(jobs(8), taking(0.25))).toMatchObject({ here: 8 });
  expect(await placesOf(jobs(8), taking(0.25), 100_000)).toMatchObject({ here: 6 });
});

test('large evidence and recordings go to threads at once', async () => {
  expect(await placesOf(jobs(3), taking(0), 2 ** 26)).toMatchObject({ here: 0, started: Infinity });
  expect(await placesOf([job(1, { evidence: 'video' }), job(1)], taking(0))).toMatchObject({
    here: 0,
    started: Infinity,
  });
});

test('jobs do not wait behind an engine that is slow to answer', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const answers = [];
  const { state, spreading } = open(3000, () => new Promise((resolve) => answers.push(resolve)));
  const [first, ...rest] = jobs(3).map(spreading.run);
  await vi.waitUntil(() => answers.length > 0);
  for (; state.seconds < 6; state.seconds += 0.25) vi.advanceTimersByTime(250);
  expect(await Promise.all(rest)).toEqual(['threads', 'threads']);
  answers[0]();
  expect(await first).toBe('here');
  await spreading.close();
});

test('threads that cannot start fail their jobs, and not the closing', async () => {
  const { state, spreading } = open(2 ** 26, taking(0), new Error('no thread'));
  await expect(spreading.run(job(1))).rejects.toThrow('no thread');
  await spreading.close();
  expect(state.closed).toEqual(['here']);
});
