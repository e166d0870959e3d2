// How `report` grows with the number of sheets, and how long a site takes: of sheets alone, again with nothing
// changed, and with the replays and bundles of real runs.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { record, verify } from '../dist/index.js';
import { madeUpSheet, PACES } from '../scripts/made-up-sheets.js';
import { tickproof, work } from './support/measure.js';

const RECORDED_RUNS = 20;
const { sheet: base } = await verify(fileURLToPath(new URL('../fixtures/runs/clock60', import.meta.url)));

/** Each agent has a run at every pace. */
function writeSheets(count, games) {
  const folder = `sheets-${count}`;
  for (let n = 0; n < count; n++) {
    const sheet = madeUpSheet(base, { agent: `agent-${Math.floor(n / 4)}`, pace: PACES[n % 4], games });
    mkdirSync(join(work, folder, String(n)), { recursive: true });
    writeFileSync(join(work, folder, String(n), 'sheet.json'), JSON.stringify(sheet));
  }
  return folder;
}

function show(what, { wall, cpu, megabytes }) {
  console.log(`${what.padEnd(54)}${wall.toFixed(1)} s, ${cpu.toFixed(1)} s of CPU, ${megabytes.toFixed(0)} MB`);
}

const folders = [3000, 30_000].map((count) => writeSheets(count));
for (const format of ['txt', 'md', 'csv', 'json', 'html']) {
  const [few, many] = folders.map((folder) => {
    const measured = tickproof(['report', folder, '--out', `report.${format}`]);
    show(`${folder}, as ${format}`, measured);
    return measured;
  });
  console.log(`  10 times the sheets take ${(many.cpu / few.cpu).toFixed(1)} times the CPU`);
}

const site = ['report', writeSheets(1000, 70), '--site', 'site'];
show('a site of 1,000 runs on 70 games', tickproof(site));
show('  again, with nothing changed', tickproof(site));

process.env.XDG_CONFIG_HOME = join(work, 'config');
for (let n = 0; n < RECORDED_RUNS; n++) {
  const out = join(work, 'runs', String(n));
  await record({ agent: 'builtin:solver', name: `solver-${n}`, pace: PACES[n % 4], out, jobs: 1 });
}
tickproof(['verify', 'runs', '--out', 'sheets']);
const withReplays = ['report', 'sheets', '--site', 'replays', '--evidence', 'runs'];
show(`a site of ${RECORDED_RUNS} runs, with 12 replays and a bundle each`, tickproof(withReplays));
show('  again, with nothing changed', tickproof(withReplays));
