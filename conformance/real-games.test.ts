// Plays real games, writes each rubric from one play, and grades others. By default it takes three small games in
// three variants. With TICKPROOF_REAL_GAMES=FOLDER it takes them all, and keeps the recordings in that folder.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { capture, freezeRubric, verify } from '../src/index.js';
import { tempDir } from '../tests/support/cli.js';
import { KEY } from '../tests/support/runs.js';
import { PLAYS } from './real-games/plays.js';
import { recordPlay } from './real-games/record.js';
import { HELD_OUT, rulesOf } from './real-games/rubrics.js';
import { makeVariant, VARIANTS } from './real-games/variants.js';

const kept = process.env.TICKPROOF_REAL_GAMES;
const games = kept ? Object.keys(PLAYS) : ['fifteen', 'xdemineur', 'hangman'];
const variants = kept ? Object.keys(VARIANTS) : ['moved', 'at 1.25, on a desktop', 'compressed hard'];

test.each(games)('%s: no win is a silent 0, and no loss or menu is paid', async (game) => {
  const folder = join(kept ?? tempDir(), game);
  const { size, ...plays } = PLAYS[game];
  for (const [name, play] of Object.entries(plays)) await recordPlay(join(folder, `${name}.mkv`), size, play);
  const rubric = join(folder, 'rubric.json');
  const draft = { format: 'tickproof-rubric/1', name: game, version: '1', aggregate: 'mean' };
  writeFileSync(rubric, JSON.stringify({ ...draft, games: { [game]: rulesOf(game) } }));
  await freezeRubric(rubric);

  async function outcomes(play: string) {
    const found: Record<string, string> = {};
    for (const variant of variants) {
      const out = join(tempDir(), 'run');
      await capture({ rubric, game, file: await makeVariant(join(folder, `${play}.mkv`), variant), out, key: KEY });
      const [{ verdict, score }] = (await verify(out, { rubric })).sheet.episodes;
      found[variant] = verdict === 'verified' ? `${score}` : verdict;
    }
    console.log(`${game}${HELD_OUT.includes(game) ? ' (held out)' : ''}, ${play}: ${Object.values(found).join(', ')}`);
    return Object.values(found);
  }
  const [won, lost] = [await outcomes('won'), await outcomes('lost')];
  expect(won.filter((outcome) => outcome !== '1' && outcome !== 'needs-review')).toEqual([]);
  expect(lost.filter((outcome) => outcome !== '0' && outcome !== 'needs-review')).toEqual([]);
  expect(won.filter((outcome) => outcome !== '1').length).toBeLessThanOrEqual(variants.length / 5);
});
