import { describe, expect, test } from 'vitest';
import { loadRubric } from '../../src/rubric/find.js';
import { checkSaveRules } from '../../src/saves/check-rules.js';
import { gradeSave, UUID, world } from './support.js';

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
  expect(digest).toBe('sha256:082bf8d226a859023f1e49df722f9db2d61e1e8f030a46ef70fca4a92064714c');
});

describe('an honest run to the Nether scores in full', () => {
  test.each(['', 'players/'])('with its files under "%s"', async (under) => {
    expect(await grade(world({ stats: STATS, done: NETHER, under }))).toMatchObject({ verdict: 'verified', score: 1 });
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
