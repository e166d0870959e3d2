import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { nameOfCommand } from '../../src/record/agent/command-line.js';
import { agentEnvironment } from '../../src/record/agent/launch.js';
import { generateKey } from '../../src/sign/keys.js';
import { tempDir, tickproof, until } from '../support/cli.js';
import { agent, isRunning, jsonLines, newPath, playedHere, shortRubric, startRecord } from './support.js';

const rubric = await shortRubric();

describe.concurrent('no process of an agent outlives its episode', () => {
  test.each([
    ['the game ends, and the agent does not', { family: 3 }],
    ['the agent crashes', { family: 2, turn: 1, fault: 'crash' }],
  ])('when %s', async (_, plan) => {
    const log = newPath('log');
    await playedHere({ agent: agent({ log, ...plan }), pace: 'ticks:30', rubric });
    const [{ pids, ledger }] = jsonLines(log);
    expect([pids.filter(isRunning), existsSync(ledger)]).toEqual([[], false]);
  });

  test.each(['SIGKILL', 'SIGINT'])('when the referee gets %s', async (signal) => {
    const log = newPath('log');
    const command = agent({ log, family: 3, seen: true, turn: 0, fault: 'hang' });
    const { child, done, out } = startRecord({ agent: command, pace: 'ticks:1', rubric });
    await until(() => jsonLines(log).length === 2);
    const [{ pids, ledger }] = jsonLines(log);
    expect(pids.every(isRunning)).toBe(true);
    child.kill(signal);
    await done;
    await until(() => !pids.some(isRunning) && !existsSync(ledger), 'the agent to be killed');
    expect(existsSync(join(out, 'lamps-0/episode.json'))).toBe(false);
  });
});

describe.concurrent('what an agent is given', () => {
  test("has its API key, and neither the key's path, the run's nor the seed", async () => {
    const [cwd, key, log, seed] = [tempDir(), newPath('signing.pem'), newPath('log'), '987654321987'];
    generateKey(key);
    const env = {
      MY_API_KEY: 'sk-1',
      A: key,
      B: `--out=${cwd}/runs/hidden`,
      C: 'runs/hidden/',
      D: `1,${seed}`,
      npm_lifecycle_script: 'x',
    };
    const flags = ['--ticks', '60', '--rubric', rubric, '--seeds', seed, '--key', key, '--out', 'runs/hidden'];
    expect((await tickproof(['record', '--agent', agent({ log, tell: true }), ...flags], { cwd, env })).code).toBe(0);
    const [told] = jsonLines(log);
    expect(told).toMatchObject({ cwd, env: { MY_API_KEY: 'sk-1', PATH: process.env.PATH } });
    expect(JSON.stringify(told)).not.toMatch(/signing\.pem|hidden|987654321987|npm_lifecycle_script/);
  });

  test('keeps what only looks like a secret, and drops a secret behind a link', () => {
    const home = tempDir();
    mkdirSync(join(home, 'out'));
    symlinkSync(join(home, 'out'), join(home, 'link'));
    const kept = {
      A: `${home}/output`,
      B: home,
      CUDA_VISIBLE_DEVICES: '0',
      LONG: `a/${'b'.repeat(900)}`,
      EMPTY_KEY: '',
    };
    const dropped = { L: `${home}/link/x`, SEED: '0', XDG_CONFIG_HOME: `${home}/config` };
    const secrets = { run: join(home, 'out'), keyFile: join(home, 'config/tickproof/key.pem'), seeds: ['0'] };
    expect(agentEnvironment({ ...kept, ...dropped }, secrets)).toEqual(kept);
  });

  test('is never the run as its working directory', async () => {
    const result = await tickproof(['record', '--agent', agent(), '--ticks', '1', '--out', '.'], { cwd: tempDir() });
    expect([result.code, result.stderr]).toEqual([2, expect.stringContaining('current folder')]);
  });

  test.each([
    ['KEY=sk-1 python3 "my agents/bot.py" --token sk-2', 'bot'],
    ['python3 -m bots.fast', 'bots.fast'],
    ['/opt/bin/player --url=http://localhost/a.js', 'player'],
    ['./player ${', 'agent'],
  ])('%s is named %s on the sheet', (command, name) => expect(nameOfCommand(command)).toBe(name));
});
