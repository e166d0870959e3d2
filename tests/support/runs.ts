import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatFrames } from '../../src/formats/native/logs.js';
import { RunWriter } from '../../src/formats/native/write/run-writer.js';
import { formatInputs } from '../../src/model/actions.js';
import { digestOf } from '../../src/model/digest.js';
import { drawSeeds } from '../../src/model/draw.js';
import { formatJson } from '../../src/model/json.js';
import { cellsOf, isUndrawn } from '../../src/model/rubric.js';
import { record } from '../../src/record/record.js';
import { arcade } from '../../src/replay/arcade.js';
import { loadRubric } from '../../src/rubric/find.js';
import { freezeAs } from '../../src/rubric/freeze.js';
import { keyFromSeed } from '../../src/sign/keys.js';
import { publicKeyPem } from '../../src/sign/public-key.js';
import { makeSeal } from '../../src/sign/seal.js';
import { verify } from '../../src/verify/verify.js';
import { ROOT, tempDir } from './cli.js';

export const KEY = keyFromSeed(Buffer.alloc(32, 1));
export const OTHER_KEY = keyFromSeed(Buffer.alloc(32, 2));

export const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

export function editText(file, change) {
  const before = readFileSync(file, 'utf8');
  const after = change(before);
  if (after === before) throw new Error(`The edit changed nothing in ${file}.`);
  writeFileSync(file, after);
}

/** `change` alters the parsed value in place. */
export function editJson(file, change) {
  editText(file, (text) => {
    const value = JSON.parse(text);
    change(value);
    return formatJson(value);
  });
}

/** Every file under a folder, by its path from there. */
export function filesIn(folder) {
  const names = readdirSync(folder, { recursive: true }) as string[];
  return names.filter((name) => statSync(join(folder, name)).isFile()).sort();
}

export function copyOf(run, name = 'run') {
  const copy = join(tempDir(), name);
  cpSync(run, copy, { recursive: true });
  return copy;
}

/** Seals a run again as it now is, as a forger with a valid key would. With `rebind`, episodes name its run.json. */
export function reseal(run, { key = KEY, rebind = true } = {}) {
  const digestAt = (...path) => digestOf(readFileSync(join(run, ...path)));
  const manifest = digestAt('run.json');
  const started = readdirSync(run).filter((id) => existsSync(join(run, id, 'episode.json')));
  for (const id of started) {
    const file = join(run, id, 'episode.json');
    if (rebind) writeFileSync(file, formatJson({ ...readJson(file), run: manifest }));
    const names = filesIn(join(run, id)).filter((name) => name !== 'episode.seal.json');
    const predicate = { run: manifest, episode: id };
    const seal = makeSeal(
      'episode',
      names.map((name) => [name, digestAt(id, name)]),
      predicate,
      key,
    );
    writeFileSync(join(run, id, 'episode.seal.json'), seal);
  }
  const seals = started.map((id): [string, string] => [`${id}/episode.seal.json`, digestAt(id, 'episode.seal.json')]);
  writeFileSync(join(run, 'run.seal.json'), makeSeal('run', [['run.json', manifest], ...seals], { started }, key));
  return run;
}

/** Every problem of a sheet, the run's and the episodes'. */
export const problemsOf = (sheet) => [...sheet.problems, ...sheet.episodes.flatMap(({ problems }) => problems)];

/** Records a few short games with the solver, in simulated time. */
export async function recordRun(options = {}) {
  const out = join(tempDir(), 'run');
  await record({ agent: 'builtin:solver', pace: 'ticks:3', key: KEY, jobs: 1, out, ...options });
  return out;
}

/** Freezes a rubric with some of the arcade's games, and gives its file. */
export async function smallRubric(games = ['lamps', 'pairs'], extra = {}, rules = {}) {
  const { rubric } = loadRubric('arcade');
  const chosen = Object.fromEntries(games.map((game) => [game, { ...rubric.games[game], ...rules }]));
  const file = join(tempDir(), 'rubric.json');
  await freezeAs(
    { format: 'tickproof-rubric/1', name: 'small', version: '1', aggregate: 'sum', games: chosen, ...extra },
    file,
  );
  return file;
}

/** A run as an outside recorder would write it: live, in tick mode, with no decisions. */
export async function liveRun({
  rubric = 'arcade',
  key = KEY,
  witnessed = true,
  agent = {},
  loses = [],
  skips = [],
  delay = 0,
  draw = undefined,
  isolation = witnessed ? 'bubblewrap' : null,
} = {}) {
  const out = join(tempDir(), 'run');
  const { rubric: rules } = loadRubric(rubric);
  const drawn = drawSeeds(cellsOf(rules), (cell) => isUndrawn(rules, cell), draw);
  const { cells } = drawn;
  const plan = {
    agent: { name: 'outsider', ...agent },
    pace: 'ticks:3',
    rubric: { name: rules.name, digest: rules.digest },
    ...drawn,
    witnessed,
    ...(isolation && { isolation }),
  };
  const writer = await RunWriter.create(out, plan, key);
  for (const cell of cells.filter(({ game }) => !skips.includes(game))) {
    const { limitTicks, version } = rules.games[cell.game];
    const session = arcade.start(cell.game, cell.seed, limitTicks);
    const [inputs, digests] = [[], [session.digest()]];
    while (session.outcome === 'unfinished') {
      const acts = session.tick % 3 === 0 && session.tick >= delay && !loses.includes(cell.game);
      for (const action of acts ? session.solve(3) : []) {
        inputs.push({ tick: session.tick, action });
        session.act(action);
      }
      session.step();
      digests.push(session.digest());
    }
    const episode = await writer.begin(cell);
    episode.append('inputs.txt', formatInputs(inputs));
    episode.append('frames.txt', formatFrames(digests));
    const { outcome, score, tick: ticks } = session;
    const replay = { engine: 'arcade', version, frameDigest: 'flat', limitTicks, outcome, score, ticks };
    await episode.finish({ origin: 'live', ended: { how: 'game-over' }, wallSeconds: 60, replay });
  }
  return out;
}

/** Writes a trust file from `[key, ...roles]` lists. */
export function trustFile(keys, rubrics = []) {
  const file = join(tempDir(), 'trust.json');
  const listed = keys.map(([key, ...roles], index) => ({
    name: `key-${index + 1}`,
    publicKey: publicKeyPem(key.publicKey),
    roles,
  }));
  writeFileSync(file, formatJson({ keys: listed, rubrics }));
  return file;
}

/** The sheet of one run, checked in this thread. */
export const sheetOf = async (path, options = {}) => (await verify(path, { jobs: 1, ...options })).sheet;

export const FIXTURE = join(ROOT, 'fixtures/runs/clock60');
export const DISPUTED = join(ROOT, 'fixtures/runs/disputed');
