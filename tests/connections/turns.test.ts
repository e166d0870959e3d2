import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { checkTurnLog } from '../../src/formats/native/check/turns.js';
import { parseTurns } from '../../src/formats/native/turn-log.js';
import { CONNECTIONS } from '../../src/record/connections/table.js';
import { arcade } from '../../src/replay/arcade.js';
import { newPath, played, shortRubric } from '../record/support.js';

const HONEST = '0 1000000\n3 2000000\n6 2500000\n';

function check({
  log = HONEST,
  mode = 'ticks',
  how = 'game-over',
  wallSeconds = 2.5,
  timeouts = {},
  decisions = null,
}) {
  const episode = { episode: { folder: '' }, pace: { mode, n: 3 }, claim: { ticks: 8 }, run: { timeouts } };
  try {
    checkTurnLog(
      { ...episode, record: { ended: { how }, wallSeconds } },
      parseTurns(Buffer.from(log), 'turns'),
      decisions,
    );
    return 'passes';
  } catch (error) {
    return error.code;
  }
}

describe('the turns of a player that no observation prompts', () => {
  test.each([
    [{}, 'passes'],
    [{ timeouts: { idleSeconds: 1, totalSeconds: 2.5 } }, 'passes'],
    [{ how: 'idle-timeout', wallSeconds: 3.6, timeouts: { idleSeconds: 1 } }, 'passes'],
    [{ log: '0 1000000\n3 2500000\n' }, 'pace-violated'],
    [{ log: `${HONEST}9 2500000\n` }, 'pace-violated'],
    [{ log: HONEST.replace('3 ', '4 ') }, 'pace-violated'],
    [{ log: HONEST.replace('2000000', '900000') }, 'timing-impossible'],
    [{ wallSeconds: 0.1 }, 'timing-impossible'],
    [{ how: 'agent-exited', wallSeconds: 2 }, 'timing-impossible'],
    [{ timeouts: { idleSeconds: 0.9 } }, 'timing-impossible'],
    [{ timeouts: { totalSeconds: 2.4 } }, 'timing-impossible'],
    [{ how: 'idle-timeout', wallSeconds: 3, timeouts: { idleSeconds: 1 } }, 'timing-impossible'],
    [{ how: 'total-timeout', wallSeconds: 3 }, 'timing-impossible'],
    [{ mode: 'clock' }, 'inconsistent'],
    [{ decisions: [] }, 'inconsistent'],
    [{ log: HONEST.trim() }, 'malformed'],
  ])('%j: %s', (change, result) => expect(check(change)).toBe(result));
});

test('a resume does not restart the total timeout', async () => {
  const rubric = await shortRubric();
  const run = {
    agent: 'unused',
    via: 'test',
    engine: arcade,
    rubric,
    pace: 'ticks:30',
    totalTimeout: 100,
    out: newPath(),
    resume: true,
  };
  const now = performance.now.bind(performance);
  let skippedMs = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + skippedMs);
  onTestFinished(() => {
    clock.mockRestore();
    delete CONNECTIONS.test;
  });
  function thinking(then) {
    async function play(session) {
      skippedMs += 60_000;
      await session.advance();
      then();
    }
    CONNECTIONS.test = async () => ({ timing: 'episode', connect: () => ({ play }) });
    return played(run);
  }
  await expect(thinking(() => expect.fail('Interrupted.'))).rejects.toThrow('Interrupted.');
  const { episode } = await thinking(() => {});
  expect(episode).toMatchObject({ verdict: 'verified', ticks: 30, ended: { how: 'total-timeout' } });
});
