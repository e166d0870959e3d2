// Node's own build for Windows, run under Wine. It has Windows's paths, shell and rules for files, but is not Windows.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { enter, newLeague, serve } from '../tests/league/support.js';
import { giveUpAt } from '../tests/play/support.js';
import { BIN, ROOT, tempDir, until, verifyJson } from '../tests/support/cli.js';
import { readJson } from '../tests/support/runs.js';
import { condaBin } from './support.js';

const cwd = tempDir();
const env = {
  ...process.env,
  WINEPREFIX: join(tempDir(), 'wine'),
  WINEDEBUG: '-all',
  WINEDLLOVERRIDES: 'mscoree,mshtml=',
};
const RUN = join(ROOT, 'fixtures/runs/clock60');
let node: string;

/** Node under Wine cannot use a Unix pipe, so its output goes to a file. */
function wine(...args) {
  const log = join(tempDir(), 'output');
  const descriptor = openSync(log, 'w+');
  const child = spawn('wine', args, { cwd, env, stdio: [descriptor, descriptor, descriptor], timeout: 300_000 });
  closeSync(descriptor);
  const said = () => readFileSync(log, 'utf8');
  return { said, done: once(child, 'exit').then(([status]) => ({ status, output: said() })) };
}

async function outputOf({ done }, code = 0) {
  const { status, output } = await done;
  expect(status, output).toBe(code);
  return output;
}

const tickproof = (code, ...args) => outputOf(wine(node, BIN, ...args), code);

beforeAll(async () => {
  node = join(dirname(condaBin('--platform', 'win-64', '--no-deps', 'nodejs=22')), 'node.exe');
  // Wine's own services would otherwise stop between commands, and be started again for each.
  mkdirSync(env.WINEPREFIX);
  spawnSync('wineserver', ['--persistent=120'], { env, stdio: 'ignore' });
  await wine('reg', 'add', 'HKCU\\Software\\Wine', '/v', 'Version', '/d', 'win10', '/f').done;
  expect(await tickproof(0, 'doctor')).toMatch(/for win32.*winget install/s);
  await tickproof(0, 'keygen', '--out', 'key.pem');
});
afterAll(() => void spawnSync('wineserver', ['--kill'], { env }));

test('a run is signed, verified on threads to the same sheet as here, published and submitted', async () => {
  await tickproof(0, 'sign', RUN, '--key', 'key.pem', '--out', 'run.zip');
  await tickproof(0, 'verify', 'run.zip', '--jobs', '2', '--key', 'key.pem', '--out', 'sheet');
  expect(readJson(join(cwd, 'sheet/sheet.json'))).toEqual((await verifyJson([join(cwd, 'run.zip')])).sheet);
  expect(await tickproof(0, 'report', 'sheet', '--site', 'site', '--evidence', 'run.zip')).toContain('12 replays');

  const dir = await newLeague();
  const { url } = await serve(dir);
  const { keyFile } = await enter(dir, url);
  const submit = ['submit', 'run.zip', '--league', url, '--key', keyFile, '--receipt', 'receipt.json'];
  // Wine 8 lacks the socket option for TCP keep-alive, which `fetch` sets, and then cannot connect.
  writeFileSync(join(cwd, 'wine.cjs'), "require('net').Socket.prototype.setKeepAlive = function () { return this; };");
  expect(await outputOf(wine(node, '--require', './wine.cjs', BIN, ...submit))).toContain('Score: 9 out of 12');
  expect(readJson(join(cwd, 'receipt.json'))).toHaveProperty('signatures');
});

test('a run is recorded, audited and rejected by a review', async () => {
  const record = ['record', '--agent', 'builtin:solver', '--ticks', '3', '--games', 'lamps'];
  await tickproof(0, ...record, '--key', 'key.pem', '--out', 'own');
  await tickproof(0, 'audit', 'own', 'lamps-0', '--html', 'audit.html');
  expect(readFileSync(join(cwd, 'audit.html'), 'utf8')).toContain('"shell":"powershell","before":["node",');
  const review = ['review', 'own', 'lamps-0', '--reject', '--reason', 'Copied'];
  await tickproof(0, ...review, '--key', 'key.pem', '--out', 'reviews');
  await tickproof(1, 'verify', 'own', '--reviews', 'reviews', '--out', 'reviewed');
  expect(await tickproof(2, 'verify', 'own', '--out', 'OWN\\sheet')).toContain('would be written into the evidence');
});

test('a person plays, and the run verifies here', async () => {
  const playing = wine(node, BIN, 'play', '--ticks', '30', '--games', 'lamps', '--key', 'key.pem', '--out', 'me');
  await giveUpAt(await until(() => /http\S+(?=\s)/.exec(playing.said())?.[0], 'an address'));
  await outputOf(playing);
  const { episodes } = (await verifyJson([join(cwd, 'me')])).sheet;
  expect(episodes.find(({ game }) => game === 'lamps')).toMatchObject({ verdict: 'verified', origin: 'human' });
});

test("an engine's command is run by the system's shell", async () => {
  const recorder = join(ROOT, 'examples/recorder');
  await outputOf(wine(node, join(recorder, 'record.js'), 'corridor'));
  const verify = ['verify', 'corridor', '--rubric', join(recorder, 'rubric.json'), '--json', '--engine'];
  const onDrive = (path) => `"Z:${path.replaceAll('/', '\\')}"`;
  await tickproof(0, ...verify, `corridor=${onDrive(node)} ${onDrive(join(recorder, 'serve.js'))}`);
  expect(await tickproof(3, ...verify, 'corridor=nonesuch')).toContain('engine-missing');
});
