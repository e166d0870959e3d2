import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { flagName } from '../../src/cli/output.js';
import { isRunning } from '../engines/support.js';
import { BIN, start, until } from '../support/cli.js';
import { audited, DISPUTED, forgeFrames, snowRun, viewing } from './evidence.js';
import { snowFrame } from './snow.js';

function statusOf(url: URL, path: string, options = {}): Promise<number> {
  return new Promise((resolve, reject) => {
    const asking = request({ host: url.hostname, port: url.port, path, ...options });
    asking
      .on('response', (response) => resolve(response.resume().statusCode))
      .on('error', reject)
      .end();
  });
}

/** The local addresses at which a port is listened on, as Linux lists them. */
function listeners(port: string): string[] {
  const suffix = `:${Number(port).toString(16).toUpperCase().padStart(4, '0')}`;
  const rows = readFileSync('/proc/net/tcp', 'utf8')
    .split('\n')
    .map((line) => line.trim().split(/\s+/));
  return rows
    .filter(([, local, , state]) => local?.endsWith(suffix) && state === '0A')
    .map(([, local]) => local.split(':')[0]);
}

test('the server is on loopback, and answers only its own host, its token and its episode', async () => {
  const audit = await audited(DISPUTED, 'bricks-0');
  const [server, other] = [await audit.serve(), await audit.serve()];
  onTestFinished(server.close);
  onTestFinished(other.close);
  const url = new URL(server.url);
  const home = url.pathname;
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\w-]{32}\/$/);
  expect(listeners(url.port)).toEqual(['0100007F']);
  const paths = {
    [home]: 200,
    [`${home}replayed/1641`]: 200,
    [`${home}replayed/1642`]: 404,
    [`${home}recorded/0`]: 404,
    [`${home}../run.json`]: 404,
    [`${home}maze-0/inputs.txt`]: 404,
    [new URL(other.url).pathname]: 404,
    '/replayed/0': 404,
    '/': 404,
  };
  for (const [path, status] of Object.entries(paths)) expect(await statusOf(url, path), path).toBe(status);
  expect(await statusOf(url, home, { headers: { host: `tickproof.example:${url.port}` } })).toBe(403);
  expect(await statusOf(url, home, { method: 'POST' })).toBe(405);
  const refusal = await audit.serve(Number(url.port)).catch((error) => error);
  expect(refusal.describe(flagName)).toContain('Choose another --port');
});

test('--serve shows every frame of an engine in another process, and Ctrl-C ends both', async () => {
  const { run, options } = await snowRun();
  forgeFrames(run, 'storm-0', 200);
  const flags = ['--serve', '--rubric', options.rubric, '--engine', `snow=${options.engines.snow}`];
  const { child, out, done } = start(process.execPath, [BIN, 'audit', run, 'storm-0', ...flags]);
  onTestFinished(() => void child.kill());
  const url = await until(() => /^http:.*\/$/m.exec(out.stdout)?.[0], 'the address');
  const { page, pane, shown, pixels, goTo, errors, requests } = await viewing(url);
  await shown(200);
  for (const tick of [399, 13]) {
    await goTo(tick);
    expect((await pixels('replayed')).equals(snowFrame(tick))).toBe(true);
  }
  await page.keyboard.press('ArrowLeft');
  await shown(12);
  expect((await pixels('replayed')).equals(snowFrame(12))).toBe(true);
  await page.waitForSelector('.strip[aria-busy="false"]');
  expect([errors, requests.filter((each) => !each.startsWith(url))]).toEqual([[], []]);

  const engines = readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8').trim().split(' ');
  expect(engines.filter(isRunning)).toHaveLength(1);
  child.kill('SIGINT');
  expect(await done).toMatchObject({ code: 1, signal: null });
  expect([engines.filter(isRunning), listeners(new URL(url).port)]).toEqual([[], []]);
  await goTo(300);
  expect(await pane('replayed').innerText()).toContain('The server has stopped');
});
