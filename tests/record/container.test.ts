import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { inContainer } from '../../src/record/agent/container.js';
import { mcpAgent } from '../connections/support.js';
import { ROOT, tempDir, until } from '../support/cli.js';
import { asPrinted } from '../support/errors.js';
import { sheetOf } from '../support/runs.js';
import { agent, jsonLines, newPath, playedHere, shortRubric, startRecord } from './support.js';

const rubric = await shortRubric();
const valuesOf = (args, flag) => args.filter((_, at) => args[at - 1] === flag);

/** A machine whose only program is a stand-in for the engine. */
function machineWith(engine, ...morePaths) {
  const [bin, out] = [tempDir(), newPath()];
  const standIn = quote([process.execPath, join(ROOT, 'tests/record/container-engine.mjs'), bin]);
  writeFileSync(join(bin, engine), `#!/bin/sh\nexec ${standIn} "$@"\n`, { mode: 0o755 });
  const env = { PATH: [bin, ...morePaths].join(':'), API_KEY: 'sk-1', OTHER_SECRET: 'x' };
  const terms = { pace: 'ticks:30', rubric, out, image: 'agent:1' };
  const command = (agent, flags = []) => startRecord({ ...terms, agent }, flags, { env });
  function library(agent, more = {}) {
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    return playedHere({ ...terms, agent, ...more });
  }
  const calls = (verb) => jsonLines(join(bin, 'calls')).filter(([each]) => each === verb);
  return { bin, out, command, library, calls };
}
afterEach(() => void vi.unstubAllEnvs());

describe('--image', () => {
  test.each([
    ['podman', ({ command }, agent) => command(agent, ['--pass-env', 'API_KEY', '--witnessed']).done],
    ['docker', ({ library }, agent) => library(agent, { passEnv: ['API_KEY'], witnessed: true })],
  ])('runs the agent in %s, with only its ledger and the named variables', async (engine, record) => {
    const [machine, log] = [machineWith(engine), newPath('log')];
    const { out, calls } = machine;
    await record(machine, agent({ log, tell: true }));
    const [[run], [{ env }]] = [calls('run'), jsonLines(log)];
    expect([env.API_KEY, env.OTHER_SECRET, run.join().includes('sk-1')]).toEqual(['sk-1', undefined, false]);
    expect(valuesOf(run, '--volume')).toEqual([`${env.TICKPROOF_REQUESTS}:${env.TICKPROOF_REQUESTS}`]);
    expect([valuesOf(run, '--pull'), valuesOf(run, '--network')]).toEqual([['never'], []]);
    expect(await sheetOf(out, { rubric })).toMatchObject({
      isolation: engine,
      episodes: [{ ended: { how: 'game-over' } }],
    });
  });

  test.each([
    ['x11', 'xdotool key F1 F1', [/X11-unix\/X\d+:ro$/, /Xauthority:ro$/]],
    ['mcp', mcpAgent([['advance', { turns: 2 }]]).agent, [/mcp\.json:ro$/]],
  ])('plays through %s, with only that connection shared', async (via, command, volumes) => {
    const { library, calls } = machineWith('podman', process.env.PATH);
    const { episode } = await library(`test -n {task} && ${command}`, { via });
    expect(valuesOf(calls('run')[0], '--volume').slice(1)).toEqual(volumes.map((each) => expect.stringMatching(each)));
    expect(episode).toMatchObject({ verdict: 'verified', ticks: 60 });
  });

  test.concurrent.each(['SIGKILL', 'SIGINT'])('has its container removed when the referee gets %s', async (signal) => {
    const [{ command, calls }, log] = [machineWith('podman'), newPath('log')];
    const { child, done } = command(agent({ log, seen: true, turn: 0, fault: 'hang' }));
    await until(() => jsonLines(log).length > 0);
    child.kill(signal);
    await done;
    const removal = await until(() => calls('rm')[0], 'the removal');
    expect(removal.at(-1)).toBe(valuesOf(calls('run')[0], '--name')[0]);
  });

  test("gives no score for the engine's own failure", async () => {
    const { bin, library } = machineWith('docker');
    writeFileSync(join(bin, 'down'), '');
    const { episode, notices } = await library(agent());
    const ended = { cause: "The agent's sandbox could not be started." };
    expect(episode).toMatchObject({ verdict: 'unscored', score: null, ended });
    expect(notices).toEqual([expect.stringContaining('cannot reach the daemon')]);
  });

  test.each([
    [{ image: 'other' }, 'podman cannot find the image other: Error: image not known'],
    [{ image: '--privileged' }, 'not the name of an image'],
    [{ containerEngine: 'docker' }, '--image needs docker'],
    [{ containerEngine: 'lxc' }, 'takes podman or docker'],
    [{ passEnv: ['KEY=sk-2'] }, 'names of variables that are set'],
    [{ image: undefined, containerEngine: 'podman' }, '--container-engine is for --image'],
  ])('refuses %j before it writes anything', async (options, message) => {
    const { out, library } = machineWith('podman');
    await expect(asPrinted(library(agent(), options))).rejects.toThrow(message);
    expect(existsSync(out)).toBe(false);
  });
});

test("a container gets its connection's socket and port, and never the machine's own network", () => {
  const requestLog = newPath('requests');
  writeFileSync(requestLog, '');
  const shared = { env: { DISPLAY: ':7' }, paths: ['/tmp/.X11-unix/X7'], ports: [4000, 4001] };
  const job = { shellArgs: [], env: shared.env, shared, requestLog };
  const argsIn = (engine, host) => inContainer({ engine, host, image: 'agent:1', passEnv: [] }, job).args;
  const podman = argsIn('podman', '127.0.0.1');
  expect(valuesOf(podman, '--volume')).toContain('/tmp/.X11-unix/X7:/tmp/.X11-unix/X7:ro');
  expect([valuesOf(podman, '--env'), valuesOf(podman, '--network')]).toEqual([['DISPLAY'], ['pasta:-T,4000,-T,4001']]);
  expect(valuesOf(argsIn('docker', '172.17.0.1'), '--network')).toEqual([]);
  expect(() => argsIn('docker', '127.0.0.1')).toThrow('could not reach');
});
