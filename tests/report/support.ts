import { join } from 'node:path';
import { buildReport, keyFromSeed, readSheets, signRun } from '../../src/index.js';
import { digestOf } from '../../src/model/digest.js';
import { makeSeal } from '../../src/sign/seal.js';
import { tempDir } from '../support/cli.js';
import { smallRubric } from '../support/runs.js';

export const keyNumber = (n) => keyFromSeed(Buffer.alloc(32, n));
export const [VERIFIER, REVIEWER, STRANGER] = [11, 12, 13].map(keyNumber);

/** One on which a witnessed run can be official. */
export const drawnRubric = (extra = {}) =>
  smallRubric(['lamps', 'pairs'], { seeds: { draw: 1 }, ...extra }, { limitTicks: 300 });

let clock = Date.UTC(2030, 0, 1);

/** A sheet's files, sealed a second later than those before, unless a time is given. */
export function sealed(sheet, key = VERIFIER, time = undefined) {
  clock += 1000;
  const text = JSON.stringify(sheet);
  const verifiedAt = time ?? new Date(clock).toISOString();
  const seal = makeSeal('sheet', [['sheet.json', digestOf(text)]], { verifiedAt, host: {} }, key);
  return new Map(Object.entries({ 'sheet.json': text, 'sheet.seal.json': seal }));
}

export async function bundleOf(run, key, options = {}) {
  const out = join(tempDir(), 'bundle.zip');
  await signRun(run, out, { key, ...options });
  return out;
}

export const reportOf = (sheets, trust) => buildReport(readSheets(sheets, { trust }));

export const rowsOf = ({ boards }) =>
  boards.flatMap((board) => board.runs.map((run) => ({ ...run, class: board.class })));

/** Such as `official 1 alice`, for each row. */
export const standings = (sheets, trust) =>
  rowsOf(reportOf(sheets, trust)).map((row) => `${row.class} ${row.rank} ${row.agent}`);
