import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { record } from '../../src/record/record.js';
import { freezeAs } from '../../src/rubric/freeze.js';
import { verify } from '../../src/verify/verify.js';
import { ROOT, tempDir } from '../support/cli.js';
import { KEY } from '../support/runs.js';

export const newPath = (name = 'run') => join(tempDir(), name);

/** The command of the test agent, with a plan. */
export const agent = (plan = {}) =>
  quote([process.execPath, join(ROOT, 'tests/record/agent.mjs'), JSON.stringify(plan)]);

/** A rubric of arcade games that are lost within a second. */
export async function shortRubric({ games = { lamps: {} }, limitTicks = 60, ...rest }: Record<string, unknown> = {}) {
  const file = newPath('short.json');
  const rules = { evidence: 'replay', engine: 'arcade', version: '1', frameDigest: 'flat', limitTicks };
  const entries = Object.entries(games).map(([game, more]) => [game, { ...rules, ...more }]);
  const head = { format: 'tickproof-rubric/1', name: 'short', version: '1', aggregate: 'sum' };
  await freezeAs({ ...head, ...rest, games: Object.fromEntries(entries) }, file);
  return file;
}

export const sheetOf = async (run, rubric?) => (await verify(run, { rubric, jobs: 1 })).sheet;

/** Records in this process, and verifies. `episode` is the first that was played. */
export async function played(options) {
  const notices: string[] = [];
  const onNotice = (notice) => notices.push(notice);
  const { out, episodes } = await record({ out: newPath(), key: KEY, onNotice, ...options });
  const sheet = await sheetOf(out, options.rubric);
  return { out, episodes, notices, sheet, episode: sheet.episodes.find(({ evidence }) => evidence) };
}

/** The whole lines of a log, which may not be there yet. */
export function jsonLines(file) {
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  return text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

export function editLines(file, change) {
  const lines = jsonLines(file);
  writeFileSync(file, (change(lines) ?? lines).map((line) => `${JSON.stringify(line)}\n`).join(''));
}

export function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
