// What a player can type must earn nothing, wherever a game of desktop-6 writes it down.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { loadRubric } from '../../src/rubric/find.js';
import { readSave } from '../../src/saves/read.js';
import { newPath } from '../record/support.js';
import { bytesOf } from '../saves/support.js';

const { games } = loadRubric('desktop-6').rubric;

async function metBy(game, files) {
  const save = new Map(Object.entries(files).map(([path, file]) => [path, bytesOf(file)]));
  const { shared, damaged } = await readSave(save, games[game]);
  expect(damaged).toEqual([]);
  return games[game].ladder.filter((_, at) => shared.rungs[at].met).map(({ name }) => name);
}

const CRAWL = ['HP: 1 XL: 27', 'You visited 1 branch of the dungeon, and saw 99 of'];

test.for([
  [
    'crawl',
    CRAWL,
    ['morgue/Player.txt', 'morgue/morgue-Player-1.txt'],
    ['morgue/crash-Player-1.txt', 'morgue/Player.lst'],
  ],
  ['minetest', ['digs default:mese'], ['world/progress.txt'], ['debug.txt', 'output.log']],
  ['freedoom', ['E1M1 - 0:01.00'], ['levelstat.txt'], ['output.log']],
  ['ninvaders', ['Final score: 0009000, Final level: 09'], ['results.log'], ['output.log']],
  ['mines', ['1 1 name'], ['8-8-10'], ['8-8-1', '8-8-100', '18-8-10']],
  ['gnome-2048', ['30000 1 name'], ['.local/share/gnome-2048/scores/grid4'], ['.local/share/gnome-2048/scores/grid44']],
])('%s pays for a line only where the game itself begins it', async ([game, lines, own, typedInto]) => {
  const after = (start) => lines.map((line) => `${start}${line}\n`).join('');
  for (const path of own) {
    expect(await metBy(game, { [path]: after('') }), path).not.toEqual([]);
    // As Crawl writes a note, the rest of a long note, and an item's inscription.
    for (const start of ['     4 | D:1      | ', '                  | ', 'rFire   . . .   a - +0 hand axe {'])
      expect(await metBy(game, { [path]: after(start) }), path).toEqual([]);
  }
  // Crawl's crash report, for one, has the message history, where a search's text is a line by itself.
  for (const path of typedInto) expect(await metBy(game, { [path]: after('') }), path).toEqual([]);
});

test("the text of a book in Minetest's inventory is no pickaxe", async () => {
  function holding(item) {
    const file = newPath('players.sqlite');
    const script = `import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as db:
  db.execute("CREATE TABLE player_inventory_items AS SELECT ? AS item", sys.argv[2:])`;
    execFileSync('/usr/bin/python3', ['-c', script, file, item]);
    return metBy('minetest', { 'world/players.sqlite': readFileSync(file) });
  }
  expect(await holding('default:pick_wood')).toEqual(['pickaxe']);
  expect(await holding('default:book_written 1 0 "text\ndefault:pick_wood"')).toEqual([]);
});

test.for([
  ['mines', ['small', 'medium', 'large'], 0],
  ['gnome-2048', ['finished'], 999_999_999],
])('%s asks for no name, since each list that counts is full of scores that cannot be beaten', async (row) => {
  const [game, lists, best] = row;
  const { files, desktop } = games[game];
  for (const path of lists.flatMap((list) => files[list].globs)) {
    const list = desktop.home[posix.join(desktop.saveFolder ?? '', path)];
    expect(list).toBe(`${best} 0 Placeholder\n`.repeat(10));
    expect(await metBy(game, { [path]: list })).toEqual([]);
  }
});
