import { once } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { basename, join } from 'node:path';
import { quote } from 'shell-quote';
import { afterAll, describe, expect, test } from 'vitest';
import { planBubblewrap } from '../../src/record/agent/bubblewrap.js';
import { SHUTS } from '../../src/record/agent/landlock.js';
import { startAgent } from '../../src/record/agent/process.js';
import { neededPaths } from '../../src/record/agent/readable.js';
import { openRequestLog } from '../../src/record/agent/request-log.js';
import { record } from '../../src/record/record.js';
import { generateKey } from '../../src/sign/keys.js';
import { ROOT, tempDir, tickproof } from '../support/cli.js';
import { readJson, sheetOf, trustFile } from '../support/runs.js';
import { agent, HERE, newPath, playedHere, QUICK_KEY, shortRubric } from './support.js';

const rubric = await shortRubric({ seeds: { draw: 1 } });
const PROBE = join(ROOT, 'tests/record/probe.py');

const servers = [];
afterAll(() => servers.map((server) => server.close()));

async function listening(...where) {
  const server = createServer((socket) => socket.on('error', () => {}).end());
  servers.push(server);
  await once(server.listen(...where), 'listening');
  return server;
}

/** Node pads an abstract name in some versions, so the test fills the whole address itself. */
const abstractName = (folder) => `${basename(folder)}${process.pid}`.padEnd(107, 'x');

describe('an agent that tries', () => {
  async function reached(flags) {
    const cwd = tempDir();
    const key = generateKey(join(cwd, 'op.pem'));
    generateKey(join(cwd, 'verifier.pem'));
    copyFileSync(rubric, join(cwd, 'rubric.json'));
    symlinkSync('op.pem', join(cwd, 'link'));
    writeFileSync(join(cwd, 'notes.txt'), 'mine');
    mkdirSync(join(cwd, 'config/tickproof'), { recursive: true });
    writeFileSync(join(cwd, 'config/tickproof/queue.key'), 'secret');
    await record({ agent: 'builtin:idle', pace: 'ticks:60', rubric, key, out: join(cwd, 'runs/other') });
    const elsewhere = newPath('elsewhere.txt');
    writeFileSync(elsewhere, 'theirs');
    mkdirSync(join(cwd, 'deep/er'), { recursive: true });
    await Promise.all([listening(join(cwd, 'deep/er/s')), listening(`\0${abstractName(cwd)}`)]);
    const tries = {
      key: ['read', 'op.pem'],
      linkToKey: ['read', 'link'],
      otherKey: ['read', 'verifier.pem'],
      queueKey: ['read', 'config/tickproof/queue.key'],
      run: ['read', 'runs/mine/run.json'],
      otherRun: ['read', 'runs/other/run.json'],
      rubric: ['read', 'rubric.json'],
      elsewhere: ['read', elsewhere],
      writeFolder: ['write', 'new.txt'],
      writeTickproof: ['write', join(ROOT, 'dist/program.cjs')],
      process: ['see', process.pid],
      socketFile: ['unix', 'deep/er/s'],
      abstractSocket: ['unix', `\0${abstractName(cwd)}`],
      folder: ['read', 'notes.txt'],
      scratch: ['scratch'],
      network: ['tcp', (await listening(0, '127.0.0.1')).address().port],
    };
    writeFileSync(join(cwd, 'tries'), JSON.stringify(tries));
    const command = `${quote(['python3', PROBE, 'tries'])} >&2 && exec ${agent()}`;
    const rest = ['--ticks', '30', '--rubric', 'rubric.json', '--key', 'op.pem', '--out', 'runs/mine', ...flags];
    const env = { XDG_CONFIG_HOME: join(cwd, 'config') };
    const { stderr } = await tickproof(['record', '--agent', command, ...rest], { cwd, env });
    expect(stderr).toContain('lost at tick 60');
    const trust = trustFile([[key, 'recorder']], [readJson(rubric).digest]);
    const sheet = await sheetOf(join(cwd, 'runs/mine'), { rubric, trust });
    return { tries, sheet, found: readJson(join(cwd, `runs/mine.output/${sheet.episodes[0].id}.log`)) };
  }

  test('reaches everything when it is not witnessed, and is never official', async () => {
    const { tries, found, sheet } = await reached([]);
    expect([found, sheet.standing, sheet.isolation]).toEqual([Object.keys(tries), 'provisional', undefined]);
  });

  test('has only its folder, a scratch folder and the network when it is', async () => {
    const { found, sheet } = await reached(['--witnessed', '--allow-read', ROOT]);
    expect(found).toEqual(['folder', 'scratch', 'network']);
    expect(sheet).toMatchObject({ standing: 'official', isolation: 'bubblewrap', seeds: 'drawn' });
  });
});

describe("a connection's socket", () => {
  const machine = planBubblewrap({ readable: [], hidden: [] });

  /** Acts as a kernel with an earlier Landlock would. */
  async function reached(landlock, isShared) {
    const [shared, visible] = [tempDir(), tempDir()];
    const places = { own: join(shared, 's'), file: join(visible, 's'), abstract: `\0${abstractName(shared)}` };
    await Promise.all(Object.values(places).map((place) => listening(place)));
    const tries = Object.fromEntries(Object.entries(places).map(([name, place]) => [name, ['unix', place]]));
    writeFileSync(join(visible, 'tries'), JSON.stringify({ ...tries, pair: ['pair'], move: ['scratch'] }));
    const command = quote(['python3', PROBE, join(visible, 'tries')]);
    const view = { readable: [...neededPaths(command, process.env), visible], hidden: [] };
    const requests = openRequestLog(() => {});
    try {
      const launch = {
        command,
        env: process.env,
        sandbox: { ...machine, landlock, view },
        shared: [],
        outputFile: null,
      };
      const running = startAgent({ ...launch, requestLog: requests.path }, { paths: isShared ? [places.own] : [] });
      running.leavePipes();
      return JSON.parse(await running.stop(30_000));
    } finally {
      requests.close();
    }
  }

  test.each([machine.landlock, Math.min(machine.landlock, SHUTS.abstractSockets), 0])(
    'is the only one that the agent reaches, or the agent is refused, with Landlock %i',
    async (version) => {
      expect(await reached(version, false)).toEqual(['pair', 'move']);
      if (version < SHUTS.abstractSockets) await expect(reached(version, true)).rejects.toThrow('cannot be isolated');
      else expect(await reached(version, true)).toEqual(['own', 'pair', 'move']);
    },
  );
});

describe('--witnessed is refused, before anything is written,', () => {
  async function refusal(bwrap?) {
    const [bin, out] = [tempDir(), newPath()];
    if (bwrap) writeFileSync(join(bin, 'bwrap'), bwrap, { mode: 0o755 });
    const flags = ['--agent', agent(), '--ticks', '30', '--witnessed', '--out', out];
    const { code, stderr } = await tickproof(['record', ...flags], { env: { PATH: bin } });
    expect([code, existsSync(out)]).toEqual([2, false]);
    return stderr;
  }

  test('without bubblewrap', async () => expect(await refusal()).toMatch(/Install bubblewrap.*--image/));

  test('where bubblewrap may not make its namespaces', async () => {
    const denied = '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1';
    expect(await refusal(denied)).toContain('cannot be isolated: bwrap: No permissions');
  });

  test('for an agent in this process', () =>
    expect(playedHere({ agent: () => [], pace: 'ticks:30', witnessed: true })).rejects.toThrow(
      'refused for a function',
    ));
});

test('a resume isolates the agent, though it does not give the flag again', async () => {
  const [out, outside] = [newPath(), newPath('outside')];
  writeFileSync(outside, '');
  const options = { ...HERE, agent: agent({ needs: outside }), pace: 'ticks:30', rubric, out, key: QUICK_KEY };
  const scores = async (more) => (await record({ ...options, ...more })).episodes.map(({ score }) => score);
  expect(await scores({ witnessed: true })).toEqual([null]);
  expect(await scores({ resume: true })).toEqual([null]);
  expect(await scores({ resume: true, allowRead: [outside] })).toEqual([0]);
});

test("a witnessed agent's ledger is sealed", async () => {
  const ledger = '{"model":"m","usage":null}\n';
  const { out, episode } = await playedHere({ agent: agent({ ledger }), pace: 'ticks:30', rubric, witnessed: true });
  expect(readFileSync(join(out, episode.id, 'requests.jsonl'), 'utf8')).toBe(ledger);
});
