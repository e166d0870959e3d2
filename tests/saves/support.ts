import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import nbt from 'prismarine-nbt';
import { RunWriter } from '../../src/formats/native/write/run-writer.js';
import { digestOf, hexOf } from '../../src/model/digest.js';
import { loadRubric } from '../../src/rubric/find.js';
import { freezeAs } from '../../src/rubric/freeze.js';
import { verify } from '../../src/verify/verify.js';
import { tempDir } from '../support/cli.js';
import { KEY } from '../support/runs.js';

/** A file is bytes, text, or a value to write as JSON. */
export const bytesOf = (file) =>
  Buffer.isBuffer(file) ? file : Buffer.from(typeof file === 'string' ? file : JSON.stringify(file));

/** Writes a save, which is its files by path, and gives its folder. */
export function writeSave(save, folder = join(tempDir(), 'Mon été (1)')) {
  mkdirSync(folder, { recursive: true });
  for (const [path, file] of Object.entries(save)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytesOf(file));
  }
  return folder;
}

/** Freezes a rubric with these games, and gives its file. */
export async function rubricWith(games, more = {}) {
  const file = join(tempDir(), 'rubric.json');
  await freezeAs(
    { format: 'tickproof-rubric/1', name: 'trial', version: '1', aggregate: 'mean', games, ...more },
    file,
  );
  return file;
}

export function newRun(rubric) {
  const { name, digest, games } = loadRubric(rubric).rubric;
  const cells = Object.keys(games).map((game) => ({ game, seed: null }));
  const plan = { agent: { name: 'tester' }, pace: null, witnessed: false, rubric: { name, digest }, cells };
  return RunWriter.create(join(tempDir(), 'run'), plan, KEY);
}

/** Puts snapshots, each `[kind, seconds, save]`, into an episode, and gives their table. */
export function putSnapshots(episode, snapshots) {
  function store(file) {
    const name = `saves/${hexOf(digestOf(bytesOf(file)))}`;
    if (!episode.progress.files.has(name)) episode.put(name, bytesOf(file));
    return name;
  }
  const filesOf = (save) => Object.fromEntries(Object.entries(save).map(([path, file]) => [path, store(file)]));
  return { snapshots: snapshots.map(([kind, seconds, save]) => ({ kind, seconds, files: filesOf(save) })) };
}

/** Writes one game's attempts in order. Each has `snapshots`, and may have `logs`, `interruptions`, `open` and `end`. */
export async function playAttempts(run, game, attempts) {
  const cell = { game, seed: null };
  for (const [n, { snapshots, logs = {}, interruptions = [], open, table, end }] of attempts.entries()) {
    const episode = await (n === 0 ? run.begin(cell) : run.supersede(cell, 'The game crashed.'));
    const saves = snapshots && { ...putSnapshots(episode, snapshots), ...table };
    for (const [name, text] of Object.entries(logs)) episode.append(name, text);
    for (const seconds of interruptions) episode.interrupted({ seconds });
    if (open) episode.checkpoint({ saves });
    else await episode.finish({ origin: 'live', ended: { how: 'finished' }, wallSeconds: 60, saves, ...end });
    episode.release();
  }
}

/** Seals and verifies attempts at a rubric's one game. */
export async function gradeAttempts(rubric, ...attempts) {
  const run = await newRun(rubric);
  await playAttempts(run, run.manifest.cells[0].game, attempts);
  const { sheet } = await verify(run.folder, { rubric, jobs: 1 });
  const [episode] = sheet.episodes;
  const rungs = (status) => (episode.ladder ?? []).filter((rung) => rung.status === status).map(({ name }) => name);
  return {
    ...episode,
    sheet,
    folder: run.folder,
    codes: episode.problems.map(({ code }) => code),
    said: episode.problems.map(({ message }) => message).join('\n'),
    earned: rungs('earned'),
    blocked: rungs('blocked'),
    had: rungs('had-at-start'),
  };
}

export const fromTo = (start, end) => ({
  snapshots: [
    ['start', 0, start],
    ['end', 60, end],
  ],
});

export const gradeSave = (rubric, end, start = {}) => gradeAttempts(rubric, fromTo(start, end));

/** A game of four levels, each a file's `cleared` list, with a cheat flag. */
export const QUEST = {
  evidence: 'saves',
  budgetSeconds: 100,
  files: { slot: { format: 'json', globs: ['slots/<player>.json'] } },
  ladder: [10, 20, 30, 40].map((points, n) => ({
    name: `level-${n + 1}`,
    points,
    when: { file: 'slot', path: '$.cleared', equals: n + 1 },
  })),
  cheats: [{ sign: 'God mode is on', when: { file: 'slot', path: '$.god', equals: true } }],
};

export const cleared = (...levels) => ({ 'slots/ann.json': { cleared: levels } });

/** Gzipped NBT, written by another library than the one under test. Numbers become ints, and lists hold strings. */
export function nbtFile(fields) {
  function tagOf(value) {
    if (typeof value === 'number') return nbt.int(value);
    if (typeof value === 'string') return nbt.string(value);
    if (Array.isArray(value)) return nbt.list(nbt.string(value));
    return nbt.comp(Object.fromEntries(Object.entries(value).map(([name, each]) => [name, tagOf(each)])));
  }
  return gzipSync(nbt.writeUncompressed(tagOf(fields)));
}

export const UUID = '0a1b2c3d-1111-4222-8333-444455556666';

/** A survival world. `stats` is by category and item, without the `minecraft:` prefix. `under` is `players/` from 26.1. */
export function world({ stats = {}, done = [], level = {}, player = {}, under = '', uuid = UUID } = {}) {
  const prefixed = (entries, change = (value) => value) =>
    Object.fromEntries(Object.entries(entries).map(([key, value]) => [`minecraft:${key}`, change(value)]));
  const advancements = prefixed(Object.fromEntries(done.map((name) => [name, { criteria: {}, done: true }])));
  const abilities = { instabuild: 0, invulnerable: 0, mayfly: 0, flying: 0, mayBuild: 1 };
  return {
    'level.dat': nbtFile({ Data: { GameType: 0, allowCommands: 0, DataPacks: { Enabled: ['vanilla'] }, ...level } }),
    [`${under}stats/${uuid}.json`]: { stats: prefixed(stats, (items) => prefixed(items)), DataVersion: 3465 },
    [`${under}advancements/${uuid}.json`]: { ...advancements, DataVersion: 3465 },
    [`${under ? `${under}data` : 'playerdata'}/${uuid}.dat`]: nbtFile({ playerGameType: 0, abilities, ...player }),
  };
}
