import { createPrivateKey } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { RunWriter } from '../../src/formats/native/write/run-writer.js';
import { buildReport, loadKey, readSheets } from '../../src/index.js';
import { rubricNamedBy } from '../../src/rubric/find.js';
import { ROOT, tempDir } from '../support/cli.js';
import { copyOf, KEY, readJson, sheetOf } from '../support/runs.js';

// These files were made by the first release. They are never rebuilt: every later release must open them.
const at = (name) => join(ROOT, 'fixtures/format-1', name);
const trust = at('trust.json');

const gist = ({ score, trust, standing, evidence, rubric, latency, cost, gaps, episodes }) => ({
  ...{ score, trust, standing, evidence, rubric: rubric.digest, latency, cost: cost?.amount, gaps },
  episodes: episodes.map(({ id, verdict, score, ticks, evidence, attempts, reviews }) => ({
    id,
    verdict,
    score,
    ticks,
    evidence,
    attempts,
    reviews,
  })),
});

describe('format 1', () => {
  test('a replayed run with times and video gives the sheet that it gave, but for its standing', async () => {
    const sheet = await sheetOf(at('replayed'), { rubric: at('balloons.json'), trust });
    expect(gist(sheet)).toEqual({ ...gist(readJson(at('sheets/replayed/sheet.json'))), standing: 'provisional' });
    expect(sheet.provisionalBecause).toEqual([
      expect.stringContaining('not drawn'),
      expect.stringContaining('isolated'),
    ]);
  });

  test('so does a bundle of recordings and saves, with its review and prices', async () => {
    const sheet = await sheetOf(at('captured.zip'), {
      rubric: at('trial.json'),
      reviews: at('reviews'),
      prices: at('prices.json'),
      trust,
    });
    const stored = readJson(at('sheets/captured/sheet.json'));
    // Beside held-out games, the reason for a public game's second attempt is now left to a revealed sheet.
    stored.episodes.find(({ id }) => id === 'mine').attempts[0].reason = expect.stringMatching(/^Withheld/);
    expect(gist(sheet)).toEqual(gist(stored));
  });

  test('an interrupted run is still open, and its writer goes on', async () => {
    const run = copyOf(at('interrupted'));
    expect((await sheetOf(run)).episodes.find(({ id }) => id === 'balloons-0').problems).toMatchObject([
      { code: 'still-open' },
    ]);
    (await (await RunWriter.open(run, KEY)).resume({ game: 'balloons', seed: '0' })).release();
  });

  test('its sealed sheets keep their scores, and only the replay on a known seed is no longer official', () => {
    const { boards } = buildReport(readSheets([at('sheets')], { trust }));
    expect(boards.map((board) => [board.class, board.runs[0].score])).toEqual([
      ['official', 53.333],
      ['provisional', 1],
    ]);
    expect(boards[1].runs[0].provisionalBecause).toEqual([expect.stringContaining('not drawn')]);
  });

  test('a run that is verified again has one row with its stored sheet', async () => {
    const again = await sheetOf(at('replayed'), { rubric: at('balloons.json'), trust });
    expect(buildReport(readSheets([at('sheets/replayed'), again])).sheets).toBe(1);
  });

  test('its key still opens', () => {
    // The private half is 32 bytes of 1. It is made here so that the repository holds no key file.
    const der = Buffer.concat([Buffer.from('302e020100300506032b657004220420', 'hex'), Buffer.alloc(32, 1)]);
    const file = join(tempDir(), 'key.pem');
    writeFileSync(
      file,
      createPrivateKey({ key: der, format: 'der', type: 'pkcs8' }).export({ type: 'pkcs8', format: 'pem' }),
    );
    expect(readFileSync(at('key.pem.pub'), 'utf8')).toContain(loadKey(file).publicKey);
  });

  test.each(readJson(at('built-in-rubrics.json')))(
    'the built-in rubric $name is still found by its digest',
    (named) => {
      expect(rubricNamedBy(named)?.rubric.digest).toBe(named.digest);
    },
  );
});
