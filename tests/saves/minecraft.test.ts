import { describe, expect, test } from 'vitest';
import { loadRubric } from '../../src/rubric/find.js';
import { checkSaveRules } from '../../src/saves/check-rules.js';
import { gradeAttempts, gradeSave, UUID, world } from './support.js';

const RUNGS = `log crafting-table wooden-pickaxe cobblestone stone-pickaxe furnace iron-ore iron-ingot hostile-kill
  flint-and-steel obsidian portal nether`.split(/\s+/);
const TOOLS = ['crafting_table', 'wooden_pickaxe', 'stone_pickaxe', 'furnace', 'iron_ingot', 'flint_and_steel'];
const STATS = {
  picked_up: { cherry_log: 4, cobblestone: 20, raw_iron: 3, obsidian: 10 },
  crafted: Object.fromEntries(TOOLS.map((tool) => [tool, 1])),
  killed: { creeper: 1 },
};
const NETHER = ['story/enter_the_nether'];

const grade = (save) => gradeSave('minecraft', save);
const met = async (save) => grade(save).then(({ earned, blocked }) => [...earned, ...blocked]);

test('the rubric has thirteen rungs, passes the checks of a freeze, and never changes', () => {
  const { games, digest } = loadRubric('minecraft').rubric;
  expect(games.minecraft.ladder.map(({ name }) => name)).toEqual(RUNGS);
  expect(() => checkSaveRules('minecraft', games.minecraft)).not.toThrow();
  expect(digest).toBe('sha256:c6f0e8d34ad1f611142fc3a8a599191c0a75249132ca3965c12fc4e1354a42c8');
  expect(loadRubric('minecraft@1').rubric.digest).toBe(
    'sha256:e0cf5407a2b24727355770bdd2ea9f5fbc68d6b60f806afa64eb4470b686916f',
  );
});

describe('an honest run to the Nether scores in full', () => {
  test.each(['', 'players/'])('with its files under "%s"', async (under) => {
    expect(await grade(world({ stats: STATS, done: NETHER, under }))).toMatchObject({ verdict: 'verified', score: 1 });
  });

  test("with Fabric's own data pack", async () => {
    const level = { DataPacks: { Enabled: ['vanilla', 'fabric'] } };
    expect(await grade(world({ stats: STATS, done: NETHER, level }))).toMatchObject({ verdict: 'verified', score: 1 });
  });

  test('with the flat statistics of 1.12', async () => {
    const keys = [
      ...['log2', 'cobblestone', 'iron_ore', 'obsidian'].map((item) => `stat.pickup.minecraft.${item}`),
      ...TOOLS.map((tool) => `stat.craftItem.minecraft.${tool}`),
      'stat.killEntity.Zombie',
    ];
    const stats = Object.fromEntries(keys.map((key) => [key, 1]));
    expect((await grade({ ...world({ done: NETHER }), [`stats/${UUID}.json`]: stats })).score).toBe(1);
  });

  test('beside the backups and half-written files that the game leaves', async () => {
    const litter = { 'level.dat_old': 'x', [`playerdata/${UUID}.dat_old`]: 'x', [`playerdata/${UUID}-81723.dat`]: '' };
    expect((await grade({ ...world({ stats: STATS, done: NETHER }), ...litter })).score).toBe(1);
  });
});

describe('a world that was interrupted just short of obsidian', () => {
  const short = (custom, more = {}) => world({ stats: { ...STATS, picked_up: { oak_log: 1, ...more }, custom } });
  const resumed = (before, after) =>
    gradeAttempts('minecraft', {
      snapshots: [
        ['start', 0, {}],
        ['interval', 30, before],
        ['resume', 30, after],
        ['end', 60, world({ stats: STATS, done: NETHER })],
      ],
      interruptions: [30],
    });

  test.each([
    ['diamonds were gathered', short({}, { diamond: 3 })],
    ['the player went exploring', short({ walk_one_cm: 90_000 })],
  ])('waits for a review if %s in between', async (_, after) => {
    expect((await resumed(short({}), after)).codes).toEqual(['progress-in-gap']);
  });

  test('scores in full if the game was only left and opened again', async () => {
    const after = { ...short({ play_time: 640, total_world_time: 9000, leave_game: 1 }) };
    after['level.dat'] = world({ level: { LastPlayed: 5 } })['level.dat'];
    expect(await resumed(short({ play_time: 600 }), after)).toMatchObject({ verdict: 'verified', score: 1 });
  });

  test('scores in full if its first statistics came in between, with nothing but clocks', async () => {
    expect((await resumed({}, world({ stats: { custom: { play_time: 14 } } }))).score).toBe(1);
  });
});

test('the Nether does not stand in for obsidian', async () => {
  const stats = { ...STATS, picked_up: { ...STATS.picked_up, obsidian: 0, crying_obsidian: 3 } };
  expect(await grade(world({ stats, done: NETHER }))).toMatchObject({
    score: 0.6,
    earned: RUNGS.slice(0, 10),
    blocked: ['portal', 'nether'],
  });
});

test.each([
  [{ stats: { mined: { stripped_oak_log: 1 } } }, ['log']],
  [{ stats: { mined: { stone: 1 } }, done: ['story/mine_stone'] }, ['cobblestone']],
  [{ stats: { picked_up: { iron_ore: 1 } } }, ['iron-ore']],
  [{ stats: { mined: { deepslate_iron_ore: 1 } } }, ['iron-ore']],
  [{ done: ['story/form_obsidian'] }, ['obsidian']],
  [{ done: ['nether/root'] }, ['portal', 'nether']],
  [{ stats: { killed: { cow: 5 }, custom: { mob_kills: 5 }, killed_by: { zombie: 1 } } }, []],
  [{ stats: { used: { obsidian: 14, flint_and_steel: 1, oak_log: 1 } } }, []],
  [{ done: ['story/root', 'story/mine_stone', 'story/smelt_iron', 'recipes/tools/wooden_pickaxe'] }, []],
])('%j meets %j', async (options, rungs) => {
  expect(await met(world(options))).toEqual(rungs);
});

test('an advancement that is not done meets nothing', async () => {
  expect(
    await met({ ...world(), [`advancements/${UUID}.json`]: { 'minecraft:nether/root': { done: false } } }),
  ).toEqual([]);
});

test("one player's statistics do not join another's advancements", async () => {
  const episode = await grade({ ...world({ stats: STATS }), ...world({ done: NETHER, uuid: UUID.replace('0', 'f') }) });
  expect(episode).toMatchObject({ codes: ['save-ambiguous'], earned: RUNGS.slice(0, 11) });
});

test.each([
  [{ level: { GameType: 1 } }, 'Data.GameType = 1'],
  [{ level: { allowCommands: 1 } }, 'Data.allowCommands = 1'],
  [{ level: { Player: { playerGameType: 1 } } }, 'Data.Player.playerGameType = 1'],
  [{ level: { DataPacks: { Enabled: ['vanilla', 'file/loot.zip'] } } }, '"file/loot.zip"'],
  [{ player: { playerGameType: 3 }, under: 'players/' }, 'playerGameType = 3'],
  [{ player: { previousPlayerGameType: 1 } }, 'previousPlayerGameType = 1'],
  [{ player: { abilities: { mayfly: 1 } } }, 'abilities.mayfly = 1'],
])('%j needs review', async (options, cause) => {
  const episode = await grade(world({ stats: STATS, ...options }));
  expect(episode).toMatchObject({ codes: ['cheat-sign'], said: expect.stringContaining(cause) });
});

test.each(['level.dat', `playerdata/${UUID}.dat`])('a world stripped of %s needs review', async (path) => {
  const { [path]: _, ...rest } = world({ stats: STATS });
  expect((await grade(rest)).said).toContain('The game mode cannot be checked');
});

test('flying far, a modded flag and no earlier game mode are not signs', async () => {
  const stats = { custom: { fly_one_cm: 900_000 } };
  const save = world({ stats, level: { WasModded: 1 }, player: { previousPlayerGameType: -1 } });
  expect((await grade(save)).verdict).toBe('verified');
});
