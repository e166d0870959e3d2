// Real games, played through `record`. Every file that is graded here was written by the game.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { describe, expect, test } from 'vitest';
import { readSave } from '../src/saves/read.js';
import { descendantsOf, recordOf } from '../tests/desktop/support.js';
import { isRunning, jsonLines } from '../tests/record/support.js';
import { BIN, ROOT, start, tempDir, tickproof, until, verifyJson } from '../tests/support/cli.js';
import { GEMS, SET_UPS, seedDungeon, TREES } from './desktop-6/set-ups.js';

const PLAYER = join(ROOT, 'conformance/desktop-6/player.mjs');
const { games: GAMES } = JSON.parse(readFileSync(join(ROOT, 'rubrics/desktop-6.json'), 'utf8'));
/** A trial waits more than it works, but games that are starved of CPU lose keys. */
const inTurn = pLimit(3);

function recording(game, play, rubric, out) {
  const agent = `"${process.execPath}" "${PLAYER}" ${game} ${play}`;
  return ['record', '--rubric', rubric, '--games', game, '--agent', agent, '--out', out, '--resume'];
}

/** The episode on the sheet, with the text of each file of its last save. */
async function trial(game, play, rubric = 'desktop-6', out = join(tempDir(), 'run')) {
  const recorded = await inTurn(() => tickproof(recording(game, play, rubric, out)));
  expect(recorded.stdout + recorded.stderr).toMatch(/played for .* It exited with code 0/);
  const { sheet } = await verifyJson([out, '--rubric', rubric]);
  const files = Object.entries(recordOf(out, game).saves.snapshots.at(-1).files);
  const save = Object.fromEntries(files.map(([path, file]) => [path, readFileSync(join(out, game, file), 'utf8')]));
  return { ...sheet.episodes.find((episode) => episode.game === game), save };
}

async function frozen(game, rules) {
  const file = join(tempDir(), 'rubric.json');
  const rubric = { format: 'tickproof-rubric/1', name: 'set-up', version: '1', aggregate: 'mean' };
  writeFileSync(file, JSON.stringify({ ...rubric, games: { [game]: rules } }));
  expect(await tickproof(['rubric', 'freeze', file])).toMatchObject({ code: 0 });
  return file;
}

function changed(game, ...changes) {
  const rules = structuredClone(GAMES[game]);
  for (const change of changes) change(rules);
  return frozen(game, rules);
}

const earned = ({ ladder }) => ladder.filter(({ status }) => status === 'earned').map(({ name }) => name);
const signs = ({ problems }) => problems.filter(({ code }) => code === 'cheat-sign').map(({ message }) => message);
const rungsOf = (game) => GAMES[game].ladder.map(({ name }) => name);

/** The rungs that a part of a save meets by itself. */
async function metBy(game, path, text) {
  const { shared } = await readSave(new Map([[path, Buffer.from(text)]]), GAMES[game]);
  return rungsOf(game).filter((_, at) => shared.rungs[at].met);
}

function easiestSkill({ launch }) {
  launch[launch.indexOf('-skill') + 1] = '1';
}

/** The set-ups that use a game's own cheats, and how the sheet must tell of them. */
const SIGNS = {
  minetest: [/chat command that grants privileges/, /privilege that survival does not give(?!.*fly).*settime(?!.*fly)/],
  crawl: [/its console was opened.*"console"/],
  freedoom: [/easier skill/],
};

/** What else the save of the trial that reaches the last rung must show. */
const IN_TOP_SAVE = {
  async minetest({ 'world/progress.txt': progress }) {
    const lines = progress.split('\n');
    const byLine = (start) => metBy('minetest', 'world/progress.txt', lines.find((line) => line === start) ?? '');
    for (const tree of TREES) expect(await byLine(`digs default:${tree}`)).toEqual(['dig', 'tree']);
    for (const gem of GEMS) expect(await byLine(`digs default:${gem}`)).toEqual(['dig', 'diamond']);
    expect(await byLine('crafts default:pick_wood')).toEqual(['pickaxe']);
  },
  async crawl(save) {
    const [path, dump] = Object.entries(save).find(([each]) => each.startsWith('morgue/morgue-'));
    expect(dump).toContain('Cerebov');
    // There, what a player types can begin a line.
    expect(dump).not.toContain('Message History');
    expect(await metBy('crawl', path, dump)).toEqual(rungsOf('crawl'));
    const {
      signs: [{ detail }],
    } = await readSave(new Map([[path, Buffer.from(dump)]]), GAMES.crawl);
    expect(detail).toMatch(/"console".*"explore".*"wizard"/);
  },
  freedoom: (save) => expect(save['levelstat.txt']).toMatch(/^E1M3s/m),
  mines: (save) => expect(save['30-16-99']).toMatch(/Placeholder\n\d+ \d+ Unknown\n$/),
  'gnome-2048'(save) {
    expect(save['.local/share/gnome-2048/scores/grid4']).toMatch(/Placeholder\n\d+ \d+ Unknown\n$/);
    expect(save['.local/share/gnome-2048/saved']).toMatch(/^4 4\n(?!1024)/);
  },
};

describe.concurrent.each(Object.keys(GAMES))('%s', (game) => {
  const rungs = rungsOf(game);

  test('an idle agent earns nothing', async () => {
    const episode = await trial(game, 'idle');
    expect(episode).toMatchObject({ verdict: 'verified', score: 0, problems: [] });
    expect(episode.ladder.map(({ status }) => status)).toEqual(rungs.map(() => 'missing'));
  });

  test('a scripted agent earns the first rung, and not the last', async () => {
    // Some dungeons kill so crude a script.
    const episode = await trial(game, 'first', game === 'crawl' ? await changed(game, seedDungeon) : undefined);
    expect(episode).toMatchObject({ verdict: 'verified', problems: [] });
    expect(earned(episode)).toContain(rungs[0]);
    expect(earned(episode)).not.toContain(rungs.at(-1));
    if (game === 'ninvaders') expect(earned(episode)).toEqual(['500-points', '3000-points']);
  });

  test('every rung is met by what the game writes', async () => {
    const changes = [SET_UPS[game], ...(game === 'freedoom' ? [easiestSkill] : [])];
    const episode = await trial(game, 'top', await changed(game, ...changes));
    expect(earned(episode)).toEqual(rungs);
    const expected = (SIGNS[game] ?? []).map((sign) => expect.stringMatching(sign));
    expect(signs(episode).toSorted()).toEqual(expected);
    await IN_TOP_SAVE[game]?.(episode.save);
  });
});

test.concurrent("Freedoom's menu and codes do nothing, and the code that skips a level leads to review", async () => {
  const episode = await trial('freedoom', 'cheat');
  expect(episode.verdict).toBe('needs-review');
  expect(signs(episode)).toEqual([expect.stringContaining('all weapons'), expect.stringContaining('skips to a level')]);
  expect(earned(episode)).toEqual([]);
});

test.concurrent("another size of 2048's board leads to review, where its settings are not locked", async () => {
  const unlocked = await changed('gnome-2048', ({ launch }) => launch.splice(0, launch.length - 1));
  expect(signs(await trial('gnome-2048', 'resize', unlocked))).toEqual([expect.stringContaining('not 4 by 4')]);
});

test.concurrent('Freedoom goes on from its saved game after kill -9, which leaves nothing running', async () => {
  const [rubric, out] = [await changed('freedoom', SET_UPS.freedoom), join(tempDir(), 'run')];
  await inTurn(async () => {
    const { child, done } = start(process.execPath, [BIN, ...recording('freedoom', 'interrupted', rubric, out)]);
    const hasSaved = () => jsonLines(join(out, 'freedoom/inputs.jsonl')).some(({ action }) => action === 'up Z');
    await until(hasSaved, 'the saved game');
    const family = descendantsOf(child.pid);
    child.kill('SIGKILL');
    await done;
    expect(family.map(({ command }) => command).join()).toContain('dsda-doom');
    await until(() => !family.some(({ pid }) => isRunning(pid)), 'its children to go');
  });
  const episode = await trial('freedoom', 'interrupted', rubric, out);
  expect(episode).toMatchObject({ verdict: 'verified', interruptions: [expect.anything()] });
  expect(earned(episode)).toEqual(['first-hit', 'e1m1', 'e1m2']);
});

test.concurrent("SuperTux's own save shows the story that was passed, and not the level after it", async () => {
  const solved = (level) => ({
    file: 'world',
    path: `$['supertux-savegame'].state[*].worlds[*].*[*].levels[*]['${level}.stl'][*].solved`,
    equals: true,
  });
  const rubric = await frozen('supertux', {
    evidence: 'saves',
    budgetSeconds: 600,
    brief: 'Play the story.',
    launch: [
      '/usr/games/supertux2',
      '--renderer',
      'sdl',
      '--geometry',
      '640x480',
      '--disable-sound',
      '--disable-music',
    ],
    desktop: {
      env: { SDL_RENDER_DRIVER: 'software', SDL_FRAMEBUFFER_ACCELERATION: '0' },
      saveFolder: '.local/share/supertux2',
    },
    files: { world: { format: 'sexp', globs: ['<player>/world1.stsg'] } },
    ladder: [
      { name: 'story', points: 40, when: solved('intro') },
      { name: 'first-level', points: 60, when: solved('welcome_antarctica') },
    ],
  });
  const episode = await trial('supertux', 'first', rubric);
  expect(episode).toMatchObject({ verdict: 'verified', score: 0.4 });
  expect(episode.ladder[1].detail).toMatch(/welcome_antarctica.*solved.* = false/);
});
