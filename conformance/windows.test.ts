// Node's own build for Windows, run under Wine. It has Windows's paths, shell and rules for files, but is not Windows.
import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { BIN, ROOT, tempDir, verifyJson } from '../tests/support/cli.js';
import { readJson } from '../tests/support/runs.js';
import { condaBin } from './support.js';

const cwd = tempDir();
const env = { ...process.env, WINEPREFIX: join(tempDir(), 'wine'), WINEDEBUG: '-all' };
const RUN = join(ROOT, 'fixtures/runs/clock60');
let node: string;

/** Node under Wine cannot use a Unix pipe, so its output goes to a file. */
function wine(...args) {
  const log = join(tempDir(), 'output');
  const descriptor = openSync(log, 'w+');
  const { status } = spawnSync('wine', args, {
    cwd,
    env,
    stdio: [descriptor, descriptor, descriptor],
    timeout: 300_000,
  });
  closeSync(descriptor);
  return { status, output: readFileSync(log, 'utf8') };
}

function tickproof(code, ...args) {
  const { status, output } = wine(node, BIN, ...args);
  expect(status, output).toBe(code);
  return output;
}

beforeAll(() => {
  node = join(dirname(condaBin('--platform', 'win-64', '--no-deps', 'nodejs=22')), 'node.exe');
  wine('reg', 'add', 'HKCU\\Software\\Wine', '/v', 'Version', '/d', 'win10', '/f');
  expect(wine(node, '-p', 'process.platform').output).toContain('win32');
  tickproof(0, 'keygen', '--out', 'key.pem');
});
afterAll(() => void spawnSync('wineserver', ['--kill'], { env }));

test('a run is signed, verified on threads to the same sheet as here, and published', async () => {
  tickproof(0, 'sign', RUN, '--key', 'key.pem', '--out', 'run.zip');
  tickproof(0, 'verify', 'run.zip', '--jobs', '2', '--key', 'key.pem', '--out', 'sheet');
  expect(readJson(join(cwd, 'sheet/sheet.json'))).toEqual((await verifyJson([join(cwd, 'run.zip')])).sheet);
  expect(tickproof(0, 'report', 'sheet', '--site', 'site', '--evidence', 'run.zip')).toContain('12 replays');
});

test('a run is recorded, audited and rejected by a review', () => {
  tickproof(
    0,
    'record',
    '--agent',
    'builtin:solver',
    '--ticks',
    '3',
    '--games',
    'lamps',
    '--key',
    'key.pem',
    '--out',
    'own',
  );
  tickproof(0, 'audit', 'own', 'lamps-0', '--html', 'audit.html');
  tickproof(0, 'review', 'own', 'lamps-0', '--reject', '--reason', 'Copied', '--key', 'key.pem', '--out', 'reviews');
  tickproof(1, 'verify', 'own', '--reviews', 'reviews', '--out', 'reviewed');
});

test("an engine's command is run by the system's shell", () => {
  const recorder = join(ROOT, 'examples/recorder');
  expect(wine(node, join(recorder, 'record.js'), 'corridor').status).toBe(0);
  const verify = ['verify', 'corridor', '--rubric', join(recorder, 'rubric.json'), '--json', '--engine'];
  const onDrive = (path) => `"Z:${path.replaceAll('/', '\\')}"`;
  tickproof(0, ...verify, `corridor=${onDrive(node)} ${onDrive(join(recorder, 'serve.js'))}`);
  expect(tickproof(3, ...verify, 'corridor=nonesuch')).toContain('engine-missing');
});
