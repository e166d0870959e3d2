import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, readlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { describe, expect, test } from 'vitest';
import { sheetMarkdown } from '../../src/index.js';
import { record } from '../../src/record/record.js';
import { inputLines } from '../connections/support.js';
import { BIN, start, tempDir, tickproof, until } from '../support/cli.js';
import { readJson, sheetOf, trustFile } from '../support/runs.js';
import {
  agent,
  allAtOnce,
  HERE,
  isRunning,
  jsonLines,
  newPath,
  playedHere,
  QUICK_KEY,
  shortRubric,
  startRecord,
} from './support.js';

allAtOnce();
const rubric = await shortRubric({ games: { lamps: {}, pairs: {} } });
const codesIn = async (run) => (await sheetOf(run, { rubric })).episodes.map(({ problems }) => problems[0]?.code);
const childrenOf = (pid) =>
  execFileSync('ps', ['-o', 'pid=', '--ppid', pid], { encoding: 'utf8' }).trim().split(/\s+/).map(Number);

describe.concurrent('an agent whose model cannot be reached', () => {
  test('leaves its episode open, goes on from the same tick, and has that disclosed', async () => {
    const waitFor = newPath('back');
    const { out, done, again } = startRecord({ agent: agent({ downAt: 40, waitFor }), pace: 'ticks:20', rubric });
    const first = await done;
    expect([first.code, first.stderr]).toEqual([3, expect.stringMatching(/lamps-0 is left open.*model.*--resume/)]);
    expect(await codesIn(out)).toEqual(['still-open', 'not-played']);
    const before = readFileSync(join(out, 'lamps-0/decisions.jsonl'), 'utf8');
    await expect(playedHere(again)).rejects.toThrow('is left open');
    writeFileSync(waitFor, '');
    const { sheet } = await playedHere(again);

    expect(readFileSync(join(out, 'lamps-0/decisions.jsonl'), 'utf8').startsWith(before)).toBe(true);
    const pause = { tick: 40, cause: 'model-unreachable' };
    expect(sheet.episodes[0]).toMatchObject({ ended: { how: 'game-over' }, interruptions: [pause, pause] });
    expect(sheet).toMatchObject({ latency: null, notes: [expect.stringContaining('2 times')] });
    expect(sheetMarkdown(sheet)).toContain('tick 40, when the agent said that its model could not be reached');
  });

  test.each([
    ['ticks:20', []],
    ['clock:60', [expect.stringContaining('stopped the clock')]],
  ])('is official afterwards only where the game waits anyway: %s', async (pace, reasons) => {
    const drawn = await shortRubric({ seeds: { draw: 1 }, limitTicks: 10_800 });
    const folder = tempDir();
    const waitFor = join(folder, 'back');
    const atOnce = (fault) => agent({ turn: 0, fault });
    const command = `if [ -e ${waitFor} ]; then ${atOnce('exit')}; else ${atOnce('unreachable')}; fi`;
    const options = {
      ...HERE,
      agent: command,
      pace,
      rubric: drawn,
      out: newPath(),
      key: QUICK_KEY,
      witnessed: true,
      allowRead: [folder],
    };
    await expect(record(options)).rejects.toMatchObject({ code: 'unavailable' });
    writeFileSync(waitFor, '');
    await record({ ...options, resume: true });
    const trust = trustFile([[QUICK_KEY, 'recorder']], [readJson(drawn).digest]);
    expect((await sheetOf(options.out, { rubric: drawn, trust })).provisionalBecause).toEqual(reasons);
  });

  test.each([
    ['x11', 'xdotool getmouselocation', 'xdotool mousemove 5 6 key F1'],
    [
      'stdio',
      `echo '{"ready":true}'; nonce=$(head -n 1 | grep -o '"nonce":"[^"]*"')`,
      `echo "{$nonce,"'"actions":["move 5 6"]}'`,
    ],
  ])(
    'keeps the turn that it sent through %s as it went, however late the referee hears it',
    async (via, look, send) => {
      const [note, go] = [newPath('note'), newPath('go')];
      const wait = `echo $$ >${note}; until test -e ${go}; do sleep 0.05; done`;
      const command = `${look}; ${wait}; ${send}; exit 75`;
      const { out, child, done } = startRecord({ agent: command, via, pace: 'ticks:20', rubric });
      await until(() => jsonLines(note).length > 0, 'the agent to see the game');
      child.kill('SIGSTOP');
      writeFileSync(go, '');
      await until(() => !isRunning(jsonLines(note)[0]), 'the agent to go').finally(() => child.kill('SIGCONT'));
      expect((await done).code).toBe(3);
      expect(inputLines(out)).toEqual(['0 move 5 6']);
    },
  );

  test('before it is ready has only failed to start', async () => {
    const { episodes } = await playedHere({ agent: 'exit 75', pace: 'ticks:20', rubric });
    const ended = { how: 'agent-never-started', cause: expect.stringContaining('model') };
    expect(episodes).toMatchObject([
      { score: null, ended },
      { score: null, ended },
    ]);
  });
});

describe.concurrent('a fault of the machine is not a zero', () => {
  async function hanging(flags, plan = {}) {
    const cwd = tempDir();
    const command = agent({ turn: 1, fault: 'hang', ...plan });
    const running = startRecord({ agent: command, pace: 'ticks:20', rubric }, flags, { cwd });
    await until(() => jsonLines(join(running.out, 'lamps-0/decisions.jsonl')).length > 0);
    return { ...running, cwd };
  }

  test('when the sandbox is killed', async () => {
    const { out, child, done } = await hanging(['--witnessed']);
    for (const pid of childrenOf(child.pid)) process.kill(pid, 'SIGKILL');
    expect(await done).toMatchObject({ code: 3, stderr: expect.stringContaining('sandbox was killed by SIGKILL') });
    expect(await codesIn(out)).toEqual(['still-open', 'not-played']);
  });

  test('when the guard is killed, and another takes its place', async () => {
    const log = newPath('log');
    const { out, cwd, child, done } = await hanging([], { log, family: 1 });
    const [{ pids }] = jsonLines(log);
    // A guard is known by the folder that it inherits. It is no child of the recorder, and is on duty once it has read.
    const guards = () =>
      readdirSync('/proc').filter((pid) => {
        try {
          return (
            readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('tickproof-guard') &&
            readlinkSync(`/proc/${pid}/cwd`) === cwd &&
            !childrenOf(child.pid).includes(Number(pid)) &&
            !readFileSync(`/proc/${pid}/io`, 'utf8').startsWith('rchar: 0')
          );
        } catch {
          return false;
        }
      });
    const guard = await until(() => guards()[0], 'a guard');
    process.kill(Number(guard), 'SIGKILL');
    await until(() => guards().some((pid) => pid !== guard), 'a new guard');
    expect(pids.every(isRunning)).toBe(true);
    child.kill('SIGKILL');
    await done;
    await until(() => !pids.some(isRunning), 'the agent to be killed');
    expect(await codesIn(out)).toEqual(['still-open', 'not-played']);
  });

  /** Runs `record` with a small disk of its own at `disk`. */
  function recordWithDisk(disk, mount, flags, env = {}) {
    const box = ['--dev-bind', '/', '/', '--size', String(2 ** 20), '--tmpfs', disk, ...mount];
    const args = ['record', '--ticks', '20', '--rubric', rubric, ...flags];
    return start('bwrap', [...box, process.execPath, BIN, ...args], { env }).done;
  }

  test('when the temporary disk fills', async () => {
    const [disk, out] = [tempDir(), newPath()];
    const command = `echo '{"ready":true}'; read line; cat /dev/zero >${quote([disk])}/full`;
    const result = await recordWithDisk(disk, [], ['--agent', command, '--out', out], { TMPDIR: disk });
    expect(result).toMatchObject({ code: 3, stderr: expect.stringContaining('The temporary disk is full') });
    expect(await codesIn(out)).toEqual(['still-open', 'not-played']);
  });

  test('and a disk that cannot be written is named at once', async () => {
    const disk = tempDir();
    const into = (out) => recordWithDisk(disk, ['--remount-ro', disk], ['--agent', 'builtin:idle', '--out', out]);
    expect(await into(join(disk, 'a/run'))).toMatchObject({ code: 2, stderr: expect.stringContaining('is read-only') });
    expect(await into('/proc/a/run')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Cannot write /proc/a/run'),
    });
    expect((await tickproof(['keygen', '--out', '/proc/a/key.pem'])).code).toBe(2);
  });

  test('a resume in a new container goes on, once the old one is gone and not before', async () => {
    const [out, waitFor] = [newPath(), newPath('go')];
    const args = ['record', '--agent', agent({ waitAt: 20, waitFor }), '--ticks', '20', '--rubric', rubric];
    const box = ['--dev-bind', '/', '/', '--unshare-pid', '--proc', '/proc', '--die-with-parent'];
    const inContainer = () => start('bwrap', [...box, process.execPath, BIN, ...args, '--out', out, '--resume']);
    const first = inContainer();
    await until(() => jsonLines(join(out, 'lamps-0/decisions.jsonl')).length > 0);
    expect(await inContainer().done).toMatchObject({ code: 2, stderr: expect.stringContaining('Another process') });
    first.child.kill('SIGKILL');
    await first.done;
    // A holder that cannot be seen is taken for dead after five seconds of silence, and most of them are skipped.
    const [work, touchedAt] = [join(out, '.tickproof-work'), new Date(Date.now() - 4000)];
    for (const name of readdirSync(work)) utimesSync(join(work, name), touchedAt, touchedAt);
    writeFileSync(waitFor, '');
    expect((await inContainer().done).code).toBe(0);
    expect(await codesIn(out)).toEqual([undefined, undefined]);
  });
});

describe.concurrent('an agent that does not answer', () => {
  test.each([
    ['exits at once', { turn: 0, fault: 'exit' }, {}],
    ['answers once, and then exits', { turn: 1, fault: 'exit' }, {}],
    ['meets a timeout that is shorter than the limit', { turn: 0, fault: 'silence' }, { idleTimeout: 0.05 }],
  ])('does not pass the latency limit when it %s', async (_, plan, more) => {
    const generous = await shortRubric({ latencyLimitMs: 60_000 });
    const { sheet } = await playedHere({ agent: agent(plan), pace: 'ticks:20', rubric: generous, ...more });
    expect(sheet.latency.passes).toBe(false);
  });
});

test.concurrent("an agent's own output is kept beside the run, with the line that broke the protocol", async () => {
  const command = `echo thinking >&2; ${agent({ turn: 1, say: 'my secret' })}`;
  const { out, sheet } = await playedHere({ agent: command, pace: 'ticks:20', rubric });
  expect(readFileSync(`${out}.output/pairs-0.log`, 'utf8')).toBe('thinking\nmy secret\n');
  expect([sheet.score, JSON.stringify(sheet).includes('my secret')]).toEqual([0, false]);
  expect(existsSync(`${(await playedHere({ agent: agent(), pace: 'ticks:20', rubric })).out}.output`)).toBe(false);
});
