import { createPrivateKey, sign } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { vi } from 'vitest';
import { record } from '../../src/record/record.js';
import { arcade } from '../../src/replay/arcade.js';
import { freezeAs } from '../../src/rubric/freeze.js';
import { verify } from '../../src/verify/verify.js';
import { BIN, ROOT, start, tempDir } from '../support/cli.js';
import { KEY } from '../support/runs.js';

export const newPath = (name = 'run') => join(tempDir(), name);

const SECRET = createPrivateKey({
  key: { kty: 'OKP', crv: 'Ed25519', d: Buffer.alloc(32, 1).toString('base64url'), x: '' },
  format: 'jwk',
});
/** `KEY`, whose signatures Node makes a hundred times as fast as tweetnacl does. */
export const QUICK_KEY = { ...KEY, sign: (message) => sign(null, message, SECRET) };

export function keyFile() {
  const file = newPath('key.pem');
  writeFileSync(file, SECRET.export({ type: 'pkcs8', format: 'pem' }), { mode: 0o600 });
  return file;
}

/** For a file whose concurrent tests mostly wait. */
export const allAtOnce = () => vi.setConfig({ maxConcurrency: 8 });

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
  const { out, episodes } = await record({ out: newPath(), key: QUICK_KEY, onNotice, ...options });
  const sheet = await sheetOf(out, options.rubric);
  return { out, episodes, notices, sheet, episode: sheet.episodes.find(({ evidence }) => evidence) };
}

/** A run that is given its engine is played in the calling thread, which saves the start of another. */
export const HERE = { engine: arcade };

/** An episode on a clock keeps its own thread, where the work of other tests cannot make it late. */
export const playedHere = (options) => played({ ...(!options.pace?.startsWith('clock') && HERE), ...options });

/** Starts the `record` command, for a test that must signal it. `again` has the options that resume its run here. */
export function startRecord(options, flags = [], spawning = {}) {
  const { out = newPath() } = options;
  const { pace, ...named } = { key: keyFile(), ...options, out };
  const given = [...(pace ? [pace.split(':')] : []), ...Object.entries(named)];
  const args = ['record', ...given.flatMap(([name, value]) => [`--${name}`, `${value}`]), ...flags];
  return { ...start(process.execPath, [BIN, ...args], spawning), out, again: { ...options, out, resume: true } };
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
