import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { describe, expect, test } from 'vitest';
import { inContainer } from '../../src/record/agent/container.js';
import { mcpAgent } from '../connections/support.js';
import { BIN, ROOT, start, tempDir, until } from '../support/cli.js';
import { sheetOf } from '../support/runs.js';
import { agent, jsonLines, newPath, shortRubric } from './support.js';

const rubric = await shortRubric();
const valuesOf = (args, flag) => args.filter((_, at) => args[at - 1] === flag);

/** A machine whose only program is a stand-in for the engine. */
function machineWith(engine, ...morePaths) {
  const [bin, out] = [tempDir(), newPath()];
  const standIn = quote([process.execPath, join(ROOT, 'tests/record/container-engine.mjs'), bin]);
  writeFileSync(join(bin, engine), `#!/bin/sh\nexec ${standIn} "$@"\n`, { mode: 0o755 });
  const env = { PATH: [bin, ...morePaths].join(':'), API_KEY: 'sk-1', OTHER_SECRET: 'x' };
  const common = ['record', '--ticks', '30', '--rubric', rubric, '--out', out];
  const record = (command, flags) => start(process.execPath, [BIN, ...common, '--agent', command, ...flags], { env });
  const calls = (verb) => jsonLines(join(bin, 'calls')).filter(([each]) => each === verb);
  return { bin, out, record, calls };
}

describe.concurrent('--image', () => {
  test.each(['podman', 'docker'])(
    'runs the agent in %s, with only its ledger and the named variables',
    async (engine) => {
      const [{ out, record, calls }, log] = [machineWith(engine), newPath('log')];
      const flags = ['--image', 'agent:1', '--pass-env', 'API_KEY', '--witnessed'];
      expect((await record(agent({ log, tell: true }), flags).done).code).toBe(0);
      const [[run], [{ env }]] = [calls('run'), jsonLines(log)];
      expect([env.API_KEY, env.OTHER_SECRET, run.join().includes('sk-1')]).toEqual(['sk-1', undefined, false]);
      expect(valuesOf(run, '--volume')).toEqual([`${env.TICKPROOF_REQUESTS}:${env.TICKPROOF_REQUESTS}`]);
      expect([valuesOf(run, '--pull'), valuesOf(run, '--network')]).toEqual([['never'], []]);
      expect(await sheetOf(out, { rubric })).toMatchObject({
        isolation: engine,
        episodes: [{ ended: { how: 'game-over' } }],
      });
    },
  );

  test.each([
    ['x11', 'xdotool key F1 F1', [/X11-unix\/X\d+:ro$/, /Xauthority:ro$/]],
    ['mcp', mcpAgent([['advance', { turns: 2 }]]).agent, [/mcp\.json:ro$/]],
  ])('plays through %s, with only that connection shared', async (via, command, volumes) => {
    const { out, record, calls } = machineWith('podman', process.env.PATH);
    await record(`test -n {task} && ${command}`, ['--image', 'agent:1', '--via', via]).done;
    expect(valuesOf(calls('run')[0], '--volume').slice(1)).toEqual(volumes.map((each) => expect.stringMatching(each)));
    expect((await sheetOf(out, { rubric })).episodes).toMatchObject([{ verdict: 'verified', ticks: 60 }]);
  });

  test.each(['SIGKILL', 'SIGINT'])('has its container removed when the referee gets %s', async (signal) => {
    const [{ record, calls }, log] = [machineWith('podman'), newPath('log')];
    const { child, done } = record(agent({ log, seen: true, turn: 0, fault: 'hang' }), ['--image', 'agent:1']);
    await until(() => jsonLines(log).length > 0);
    child.kill(signal);
    await done;
    const removal = await until(() => calls('rm')[0], 'the removal');
    expect(removal.at(-1)).toBe(valuesOf(calls('run')[0], '--name')[0]);
  });

  test("gives no score for the engine's own failure", async () => {
    const { bin, record } = machineWith('docker');
    writeFileSync(join(bin, 'down'), '');
    const { code, stderr } = await record(agent(), ['--image', 'agent:1']).done;
    expect([code, stderr]).toEqual([
      3,
      expect.stringMatching(/cannot reach the daemon.*sandbox could not be started/s),
    ]);
  });

  test.each([
    [['--image', 'other'], 'podman cannot find the image other: Error: image not known'],
    [['--image=--privileged'], 'not the name of an image'],
    [['--image', 'agent:1', '--container-engine', 'docker'], '--image needs docker'],
    [['--image', 'agent:1', '--container-engine', 'lxc'], 'takes podman or docker'],
    [['--image', 'agent:1', '--pass-env', 'KEY=sk-2'], 'names of variables that are set'],
    [['--container-engine', 'podman'], '--container-engine is for --image'],
  ])('refuses %j before it writes anything', async (flags, message) => {
    const { out, record } = machineWith('podman');
    const { code, stderr } = await record(agent(), flags).done;
    expect([code, stderr, existsSync(out)]).toEqual([2, expect.stringContaining(message), false]);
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
