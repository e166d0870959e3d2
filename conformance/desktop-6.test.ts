// Real games, played through `record`. Every file that is graded here was written by the game.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT, tempDir, tickproof, verifyJson } from '../tests/support/cli.js';
import { SET_UPS } from './desktop-6/set-ups.js';

const PLAYER = join(ROOT, 'conformance/desktop-6/player.mjs');
const { games: GAMES } = JSON.parse(readFileSync(join(ROOT, 'rubrics/desktop-6.json'), 'utf8'));

async function trial(game, play, rubric = 'desktop-6') {
  const out = join(tempDir(), 'run');
  const agent = `"${process.execPath}" "${PLAYER}" ${game} ${play}`;
  const recorded = await tickproof(['record', '--rubric', rubric, '--games', game, '--agent', agent, '--out', out]);
  expect(recorded.stdout + recorded.stderr).toMatch(/played for .* exited with code 0/);
  const { sheet } = await verifyJson([out, '--rubric', rubric]);
  return sheet.episodes.find((episode) => episode.game === game);
}

async function frozen(game, rules) {
  const file = join(tempDir(), 'rubric.json');
  const rubric = { format: 'tickproof-rubric/1', name: 'set-up', version: '1', aggregate: 'mean' };
  writeFileSync(file, JSON.stringify({ ...rubric, games: { [game]: rules } }));
  expect(await tickproof(['rubric', 'freeze', file])).toMatchObject({ code: 0 });
  return file;
}

const earned = ({ ladder }) => ladder.filter(({ status }) => status === 'earned').map(({ name }) => name);
const signs = ({ problems }) => problems.filter(({ code }) => code === 'cheat-sign').map(({ message }) => message);

/** The set-ups that use a game's own cheats, and how the sheet must tell of them. */
const SIGNS = {
  minetest: [/chat command that grants privileges/, /privilege that survival does not give/],
  crawl: [/wizard mode/],
};

describe.each(Object.keys(GAMES))('%s', (game) => {
  const rungs = GAMES[game].ladder.map(({ name }) => name);

  test('an idle agent earns nothing', async () => {
    const episode = await trial(game, 'idle');
    expect(episode).toMatchObject({ verdict: 'verified', score: 0, problems: [] });
    expect(episode.ladder.map(({ status }) => status)).toEqual(rungs.map(() => 'missing'));
  });

  // The scripts are crude: a dungeon may kill one, and every shot of another may miss.
  const retry = ['crawl', 'freedoom'].includes(game) ? 3 : 0;
  test('a scripted agent earns the first rung, and not the last', { retry }, async () => {
    const episode = await trial(game, 'first');
    expect(episode).toMatchObject({ verdict: 'verified', problems: [] });
    expect(earned(episode)).toContain(rungs[0]);
    expect(earned(episode)).not.toContain(rungs.at(-1));
  });

  test('every rung is met by what the game writes', async () => {
    const rules = structuredClone(GAMES[game]);
    SET_UPS[game](rules);
    const episode = await trial(game, 'top', await frozen(game, rules));
    expect(earned(episode)).toEqual(rungs);
    const expected = (SIGNS[game] ?? []).map((sign) => expect.stringMatching(sign));
    expect(signs(episode).toSorted()).toEqual(expected);
  });
});

describe('cheating at Freedoom', () => {
  test('the code that skips a level leads to review', async () => {
    const episode = await trial('freedoom', 'skip');
    expect(episode.verdict).toBe('needs-review');
    expect(signs(episode)).toEqual([expect.stringContaining('skips to a level')]);
    expect(earned(episode)).toEqual([]);
  });

  test('the menu, where the skill and the keys could be changed, does nothing', async () => {
    expect(await trial('freedoom', 'menu')).toMatchObject({ verdict: 'verified', problems: [] });
  });
});

test("SuperTux's own save shows the story that was passed, and not the level after it", async () => {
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
