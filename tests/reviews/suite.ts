import { join } from 'node:path';
import { capture } from '../../src/index.js';
import { freezeAs } from '../../src/rubric/freeze.js';
import { writeSave } from '../saves/support.js';
import { tempDir } from '../support/cli.js';
import { KEY } from '../support/runs.js';
import { draw, encode, FOOTER, HEADER, LINE, panel, play, step } from '../video/clips.js';

/** Three public games and three held-out ones: two of each from saves, and one from video. */
export const SECRETS = [
  'zanzibar',
  'quixotic',
  'vermilion',
  'kraken',
  'obelisk',
  'tundra',
  'mirage',
  'labyrinth',
  'cleared',
  'hoard',
];

const saveGame = (file, rungs, heldOut = undefined) => ({
  evidence: 'saves',
  budgetSeconds: 100,
  heldOut,
  files: { slot: { format: 'json', globs: [file] } },
  ladder: rungs.map((name, n) => ({ name, points: [40, 60][n], when: { file: 'slot', path: '$.done', equals: name } })),
  cheats: [{ sign: `God mode is on in ${file}`, when: { file: 'slot', path: '$.god', equals: true } }],
});

function videoGame(name, [win, loss], lossRegion, rungs, heldOut = undefined) {
  const screens = {
    won: { like: `${name}-won.png`, region: HEADER, text: win, result: 'win' },
    lost: { like: `${name}-lost.png`, region: lossRegion, text: loss, result: 'loss' },
  };
  const ladder = rungs.map((text, n) => ({
    name: text.toLowerCase(),
    points: [40, 60][n],
    screen: 'won',
    reads: { region: LINE, text },
  }));
  return { evidence: 'video', budgetSeconds: 100, heldOut, screens, ladder };
}

export async function buildSuite() {
  const folder = tempDir();
  const at = (name) => join(folder, name);
  await draw(panel('YOU WIN', 'Beginner')).toFile(at('cup-won.png'));
  await draw(panel('YOU LOSE')).toFile(at('cup-lost.png'));
  await draw(panel('Cleared!', 'Mirage')).toFile(at('vermilion-won.png'));
  await draw(panel('', '', 'Failed')).toFile(at('vermilion-lost.png'));
  const games = {
    farm: saveGame('farm.json', ['seeds', 'harvest']),
    mine: saveGame('mine.json', ['pick', 'gold']),
    cup: videoGame('cup', ['YOU WIN', 'YOU LOSE'], HEADER, ['Beginner', 'Regular']),
    zanzibar: saveGame('hoard.json', ['kraken', 'obelisk'], { alias: 'game-a', pair: 'farm' }),
    quixotic: saveGame('hoard.json', ['tundra', 'kraken'], { alias: 'game-b', pair: 'mine' }),
    vermilion: videoGame('vermilion', ['Cleared!', 'Failed'], FOOTER, ['Mirage', 'Labyrinth'], {
      alias: 'game-c',
      pair: 'cup',
    }),
  };
  const rubric = at('rubric.json');
  await freezeAs({ format: 'tickproof-rubric/1', name: 'six', version: '1', aggregate: 'mean', games }, rubric);

  const clip = async (name, ...screens) => {
    await encode(at(name), [step(play, 1), ...screens.flatMap((screen) => [step(screen, 1), step(play, 2)])], {
      fps: 10,
    });
    return { file: at(name) };
  };
  const evidence = {
    farm: { saves: writeSave({ 'farm.json': { done: ['seeds', 'harvest'] } }) },
    mine: { saves: writeSave({ 'mine.json': { done: ['pick'] } }) },
    cup: await clip('a.mkv', panel('YOU WIN', 'Beginner'), panel('YOU WIN', 'Regular')),
    zanzibar: { saves: writeSave({ 'hoard.json': { done: ['kraken'] } }) },
    quixotic: { saves: writeSave({ 'hoard.json': { done: [] } }) },
    vermilion: await clip('b.mkv', panel('Cleared!', 'Mirage'), panel('Cleared!', 'Labyrinth', 'Failed')),
  };

  /** Captures the games into a new run. `changes` replaces a game's evidence, or leaves the game out with null. */
  async function captured(changes = {}, labels = {}) {
    const out = join(tempDir(), 'run');
    for (const [game, own] of Object.entries({ ...evidence, ...changes })) {
      if (own) await capture({ rubric, game, out, key: KEY, witnessed: true, name: 'player', ...labels, ...own });
    }
    return out;
  }
  return { rubric, captured };
}
