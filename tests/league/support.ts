import { createPrivateKey, randomBytes, sign } from 'node:crypto';
import { on } from 'node:events';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { afterAll } from 'vitest';
import { WebSocket } from 'ws';
import { admit } from '../../src/league/entrants.js';
import { initLeague, openLeague } from '../../src/league/folder.js';
import { authorization, call, findLeague } from '../../src/record/league/client.js';
import { freezeRubric } from '../../src/rubric/freeze.js';
import { generateKey, readKey } from '../../src/sign/keys.js';
import { BIN, start, tempDir, until } from '../support/cli.js';

const running = new Set<ReturnType<typeof start>>();
const opened = new Map();
afterAll(async () => {
  for (const { child } of running) child.kill('SIGKILL');
  await Promise.all([...running].map(({ done }) => done));
  for (const league of opened.values()) await league.close();
});

// SQLite waits for a lock by blocking, so one thread cannot have two transactions on a file.
const inTurn = pLimit(1);
export const inLeague = (dir, work) =>
  inTurn(async () => {
    if (!opened.has(dir)) opened.set(dir, await openLeague(dir));
    return work(opened.get(dir));
  });

/** A new league's folder. `settings` go into its league.json. */
export async function newLeague(rubrics = ['arcade'], { db = undefined, ...settings } = {}) {
  const dir = join(tempDir(), 'league');
  await initLeague(dir, rubrics, { db });
  const file = join(dir, 'league.json');
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), ...settings }));
  return dir;
}

/** Starts `league serve` on loopback, `within` a command that runs its arguments. It is killed when the test file ends. */
export async function serve(dir, { port = 0, args = [], env = {}, within = [] } = {}) {
  const [program, ...command] = [
    ...within,
    process.execPath,
    BIN,
    'league',
    'serve',
    dir,
    '--port',
    String(port),
    ...args,
  ];
  const server = start(program, command, { env: { TMPDIR: tempDir(), ...env } });
  running.add(server);
  const url = await until(() => {
    if (server.child.exitCode !== null) throw new Error(server.out.stderr);
    return /http:\S+/.exec(server.out.stdout)?.[0];
  }, 'the league');
  function stop(signal = 'SIGTERM') {
    server.child.kill(signal);
    return server.done;
  }
  return { ...server, url, port: Number(new URL(url).port), stop };
}

/** For a server's `env`. `hasten` gives the delays that its timers take from then on, each by its usual one. */
export function hastyTimers(more = '') {
  const [script, delays] = ['timers.cjs', 'delays.json'].map((name) => join(tempDir(), name));
  const hasten = (changes) => {
    writeFileSync(`${delays}.new`, JSON.stringify(changes));
    renameSync(`${delays}.new`, delays);
  };
  hasten({});
  const delayFor = `(ms) => (ms >= 60_000 && JSON.parse(require('node:fs').readFileSync('${delays}'))[ms]) || ms`;
  const change = `setTimeout = (work, ms, ...rest) => real(work, (${delayFor})(ms), ...rest);`;
  writeFileSync(script, `const real = setTimeout; if (require('node:worker_threads').isMainThread) ${change} ${more}`);
  return { env: { NODE_OPTIONS: `--require ${script}` }, hasten };
}

/** It signs with OpenSSL, which gives the same signatures far sooner. */
export function quickKey(file) {
  const secret = createPrivateKey(readFileSync(file));
  return { publicKey: readKey(file).publicKey, sign: (message) => sign(null, message, secret) };
}

/** Admits a new key, and gives it with its file and its link to the league. */
export async function enter(dir, url, name = `entrant-${randomBytes(4).toString('hex')}`, role = 'entrant') {
  const keyFile = join(tempDir(), 'key.pem');
  generateKey(keyFile);
  const key = quickKey(keyFile);
  await inLeague(dir, (league) => admit(league, key, name, role));
  return { name, key, keyFile, link: await findLeague(url, key) };
}

/** A frozen rubric's file, of arcade games on drawn seeds. Each game's entry adds to its rules. */
export async function rubricOf(games, fields = {}) {
  const rules = { evidence: 'replay', engine: 'arcade', version: '1', frameDigest: 'flat', limitTicks: 120 };
  const file = join(tempDir(), 'rubric.json');
  const all = Object.entries(games).map(([game, own]) => [game, { ...rules, ...own }]);
  const rubric = { format: 'tickproof-rubric/1', name: 'short', version: '1', aggregate: 'sum', seeds: { draw: 1 } };
  writeFileSync(file, JSON.stringify({ ...rubric, games: Object.fromEntries(all), ...fields }));
  await freezeRubric(file);
  return file;
}

export const startAttempt = (link, asked = {}) =>
  call(link, 'POST', '/api/attempts', {
    json: { token: randomBytes(16).toString('hex'), agent: { name: 'bot' }, pace: 'ticks:30', ...asked },
  });

export const viewOf = (link, { id }) => call(link, 'GET', `/api/attempts/${id}`);
export const forfeit = (link, { id }) => call(link, 'POST', `/api/attempts/${id}/forfeit`);

/** Waits until a field of an attempt has that value. It asks ever less often, to stay within its key's rate. */
export function becomes(link, attempt, field, value = true) {
  let asked = 0;
  const isSo = async () => (await viewOf(link, attempt))[field] === value || sleep(Math.min(10 * asked++, 150), false);
  return until(isSo, `${field} to be ${value}`);
}

/** Waits for an attempt's verdict, and gives its public sheet. */
export async function sheetOf(link, { id }) {
  await becomes(link, { id }, 'state', 'verified');
  return JSON.parse((await call(link, 'GET', `/api/attempts/${id}/sheet`)).sheet);
}

/** A bare connection to an episode, once it is ready. `next` gives messages in order, a picture with its `png`. */
export async function connect(link, { id }, place = 0) {
  const path = `/api/attempts/${id}/episodes/${place}`;
  const socket = new WebSocket(new URL(path, link.url), {
    headers: { authorization: authorization(link, 'GET', path) },
  });
  const closed = new Promise((resolve) => socket.on('close', (code, reason) => resolve({ code, reason: `${reason}` })));
  const messages = on(socket, 'message', { close: ['close'] });
  const heard = [];
  socket.on('error', () => {});
  async function next() {
    const { value: [data, isBinary] = [] } = await messages.next();
    const end = isBinary ? data.indexOf('\n') : undefined;
    const message = data ? JSON.parse(data.subarray(0, end)) : { type: 'closed', ...(await closed) };
    heard.push(message);
    return isBinary ? { ...message, png: data.subarray(end + 1) } : message;
  }
  const send = (message) => socket.send(JSON.stringify(message));
  return { socket, closed, heard, next, send, ready: await next() };
}

/** Answers each picture with no action, from `picture` on, and gives the result. */
export async function idle({ next, send }, picture = undefined) {
  for (let message = picture ?? (await next()); ; message = await next()) {
    if (message.type === 'picture') send({ type: 'reply', nonce: message.nonce, actions: [] });
    else if (message.type === 'over') send({ type: 'finish' });
    else return message.result ?? message;
  }
}

/** A connection whose clock has been started. */
export async function begin(link, attempt, place = 0) {
  const player = await connect(link, attempt, place);
  player.send({ type: 'start' });
  return player;
}

/** A connection to an episode that the server may still be letting go of. */
export const connectAgain = (link, attempt, place = 0) =>
  until(async () => {
    const player = await connect(link, attempt, place).catch(() => null);
    return player?.ready.type === 'ready' && player;
  }, 'the episode to open');
