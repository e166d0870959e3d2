// How fast a league takes and ranks bundles, and how long its board takes: warm, just after a change, and after a
// restart. The server and its clients share this machine. `node bench/league-board.js BUNDLES RUNS GAMES` changes
// the size, and 0 leaves a part out.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createPrivateKey, createPublicKey, generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { madeUpSheet, PACES } from '../scripts/made-up-sheets.js';
import { BIN, work } from './support/measure.js';

const [BUNDLES = 1000, RUNS = 10_000, GAMES = 12] = process.argv.slice(2).map(Number);
const ENTRANTS = 4;
const TARGET_MS = 50;
const root = fileURLToPath(new URL('..', import.meta.url));

// Ten thousand real runs take too long, so made-up sheets go into the database with the league's own code.
const parts = ['folder', 'entrants', 'runs', 'client/submit', 'grading/grade', '../record/league/client', '../index'];
await build({
  stdin: { contents: parts.map((part) => `export * from './src/league/${part}.ts';`).join('\n'), resolveDir: root },
  outfile: join(root, 'dist/bench-league.js'),
  ...{ bundle: true, platform: 'node', format: 'esm', packages: 'external' },
});
const lib = await import('../dist/bench-league.js');

/** It signs with OpenSSL, to leave the cores to the server. */
function quickKey(secret = generateKeyPairSync('ed25519').privateKey) {
  const publicKey = createPublicKey(secret).export({ type: 'spki', format: 'der' }).toString('base64');
  return { publicKey, sign: (message) => sign(null, message, secret) };
}

async function newLeague(name, rubric) {
  const dir = join(work, name);
  await lib.initLeague(dir, [rubric]);
  const limits = { submissionsPerDay: 1e6, requestsPerMinute: 1e6 };
  writeFileSync(join(dir, 'league.json'), JSON.stringify({ limits }));
  return lib.openLeague(dir);
}

const servers = new Set();
process.on('exit', () => {
  for (const server of servers) server.kill('SIGKILL');
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

async function serve({ folder }) {
  const command = [BIN, 'league', 'serve', folder, '--port', '0'];
  const server = spawn(process.execPath, command, { stdio: ['ignore', 'pipe', 'ignore'] });
  servers.add(server);
  const [url] = /http\S+/.exec(await once(server.stdout, 'data'));
  return {
    url,
    cpuMs() {
      const fields = readFileSync(`/proc/${server.pid}/stat`, 'utf8').split(') ')[1].split(' ');
      return 10 * (Number(fields[11]) + Number(fields[12]));
    },
    stop: () => server.kill() && once(server, 'exit'),
  };
}

/** From the request to the last byte, unpacked. */
async function timed({ url }, path = '') {
  const began = performance.now();
  const response = await fetch(`${url}/${path}`);
  const bytes = Buffer.from(await response.arrayBuffer());
  assert.equal(response.status, 200);
  return { ms: performance.now() - began, bytes };
}

function show(what, times, more = '') {
  const sorted = times.toSorted((a, b) => a - b);
  const [median, p95] = [0.5, 0.95].map((share) => sorted[Math.ceil(share * sorted.length) - 1]);
  const figures = times.length > 1 ? `${median.toFixed(1)} ms, p95 ${p95.toFixed(1)}` : `${median.toFixed(0)} ms`;
  console.log(`  ${what.padEnd(52)}${figures} (${(median / TARGET_MS).toFixed(2)} times ${TARGET_MS} ms)${more}`);
}

/** A won game on a drawn seed. */
async function makeBundle(n, rubric, key) {
  const [out, zip] = [join(work, 'run'), join(work, `${n}.zip`)];
  const recorder = await lib.openRecorder({ rubric, key, out, name: `agent-${n}`, pace: 'ticks:3' });
  const [cell] = recorder.cells;
  const solver = lib.arcade.start(cell.game, cell.seed, 120);
  await recorder.play(cell, (game) => {
    while (!game.over) {
      const actions = solver.solve(3);
      for (const action of actions) solver.act(action);
      game.turn(actions.map(lib.formatAction));
      while (solver.tick < game.tick) solver.step();
    }
  });
  await lib.signRun(out, zip, { key });
  rmSync(out, { recursive: true });
  return zip;
}

async function takeBundles() {
  const games = { lamps: { evidence: 'replay', engine: 'arcade', version: '1', frameDigest: 'flat', limitTicks: 120 } };
  const draft = { format: 'tickproof-rubric/1', name: 'load', version: '1', aggregate: 'sum', seeds: { draw: 1 } };
  const rubric = await lib.freezeRubric({ ...draft, games });
  const league = await newLeague('bundles', rubric);
  const entrants = Array.from({ length: ENTRANTS }, () => ({ key: quickKey(), zips: [] }));
  for (const [n, { key }] of entrants.entries()) await lib.admit(league, key, `entrant-${n}`, 'entrant');
  for (let n = 0; n < BUNDLES; n++) {
    const { key, zips } = entrants[n % ENTRANTS];
    zips.push(await makeBundle(n, rubric, key));
  }
  const server = await serve(league);
  const [began, before] = [performance.now(), server.cpuMs()];
  const rate = () =>
    `${((performance.now() - began) / 1000).toFixed(1)} s, ${((1000 * BUNDLES) / (performance.now() - began)).toFixed(0)} a second`;
  console.log(`${BUNDLES} bundles of one short game, from ${ENTRANTS} entrants at once`);
  async function send({ key, zips }) {
    const link = await lib.findLeague(server.url, key);
    for (const zip of zips) await lib.submitBundle(link, zip);
  }
  await Promise.all(entrants.map(send));
  console.log(`  all have their receipts in ${rate()}`);
  while ((await lib.currentRevision(league.db)) < BUNDLES) await sleep(50);
  const { boards } = JSON.parse((await timed(server, 'report.json')).bytes);
  console.log(
    `  all are ranked in ${rate()}, at ${((server.cpuMs() - before) / BUNDLES).toFixed(1)} ms of the server's CPU each`,
  );
  assert.equal(boards.flatMap(({ runs }) => runs).filter(({ rank }) => rank !== null).length, BUNDLES);
  await Promise.all([server.stop(), league.close()]);
}

async function serveBoard() {
  const league = await newLeague('board', 'arcade');
  const { sheet: base } = await lib.verify(join(root, 'fixtures/runs/clock60'));
  const key = quickKey(createPrivateKey(readFileSync(join(league.folder, 'key.pem'))));
  const { id: entrant } = await lib.admit(league, quickKey(), 'entrant', 'entrant');
  await league.store.put('made-up.zip', new Uint8Array(1));
  const rubric = base.rubric.digest;
  async function addRun(tx, n, agent) {
    const made = madeUpSheet(base, { agent: `agent-${n >> 2}`, pace: PACES[n % 4], games: GAMES, ...agent });
    const { sheet, seal, row } = lib.sealed(made, key);
    const [run, revision] = [n.toString(16).padStart(32, '0'), await lib.nextRevision(tx)];
    await lib.acceptRun(tx, { id: run, entrant, kind: 'submission', object: 'made-up.zip' }, rubric);
    const done = { sheet, seal, row, revision, dueAt: null, verifiedAt: Date.now() };
    await tx.updateTable('gradings').set(done).where('run', '=', run).execute();
  }
  let runs = 0;
  const change = (agent) => league.db.transaction().execute((tx) => addRun(tx, runs++, agent));
  await league.db.transaction().execute(async (tx) => {
    while (runs < RUNS) await addRun(tx, runs++);
  });

  console.log(`The board of ${RUNS} official runs on ${GAMES} games, each a row of its own`);
  let server = await serve(league);
  show('the first start, which reads every sheet', [(await timed(server)).ms]);
  while (RUNS >= 100 && !existsSync(join(league.folder, 'board.cache'))) await sleep(100);
  await server.stop();
  server = await serve(league);
  show('just after a restart', [(await timed(server)).ms]);
  const warm = [];
  while (warm.length < 200) warm.push((await timed(server)).ms);
  show('warm', warm);

  const changed = [];
  const before = server.cpuMs();
  while (changed.length < 40) {
    const agent = `leader-${runs}`;
    await change({ agent, pace: PACES[0], skill: 2 });
    const { ms, bytes } = await timed(server);
    assert(bytes.includes(agent), 'The board lacks the newest run.');
    changed.push(ms);
  }
  const cpu = `, ${((server.cpuMs() - before) / changed.length).toFixed(0)} ms of CPU`;
  show('just after a new run takes the lead', changed, cpu);
  await change();
  const { ms, bytes } = await timed(server, 'report.json');
  show(`report.json (${(bytes.length / 1e6).toFixed(0)} MB) just after a change`, [ms]);
  assert.equal(JSON.parse(bytes).sheets, runs);
  show('report.json, warm', [(await timed(server, 'report.json')).ms]);
  await Promise.all([server.stop(), league.close()]);
}

if (BUNDLES > 0) await takeBundles();
if (RUNS > 0) await serveBoard();
