// What a league keeps, with no server running.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { madeUpSheet } from '../../scripts/made-up-sheets.js';
import { signReview } from '../../src/audit/review.js';
import { openDatabase } from '../../src/league/database/open.js';
import { takeReview } from '../../src/league/disputes/reviews.js';
import { admit, setSuspended } from '../../src/league/entrants.js';
import { sealed } from '../../src/league/grading/grade.js';
import { claimWork, finish } from '../../src/league/grading/work.js';
import { removeClosedFiles } from '../../src/league/play/closing.js';
import { acceptRun } from '../../src/league/runs.js';
import { standingsOf } from '../../src/league/site/standings.js';
import { trustOf } from '../../src/league/trust.js';
import { attachmentObject, keepUpload, noteUpload, removeOrphans, storeBundle } from '../../src/league/uploads.js';
import { digestOf } from '../../src/model/digest.js';
import { tempDir } from '../support/cli.js';
import { KEY, liveRun, OTHER_KEY, sheetOf } from '../support/runs.js';
import { inLeague, newLeague, quickKey, rubricOf } from './support.js';

const rubric = await rubricOf({ lamps: {} });
const run = await liveRun({ rubric });
const base = await sheetOf(run, { rubric });

test('a bundle that no run came to have is removed, and no other', async () => {
  await inLeague(await newLeague([rubric]), async (league) => {
    const { db, folder } = league;
    const bundles = join(folder, 'store/bundles');
    async function upload(accept = async (_) => {}) {
      let name = '';
      await storeBundle(league, Readable.from(['zip']), (object) => {
        name = object.slice('bundles/'.length);
        return accept(object);
      });
      return name;
    }
    const kept = await upload((object) => keepUpload(db, object));
    const [orphan, cutShort] = [await upload(), await upload()];
    rmSync(join(bundles, cutShort));
    writeFileSync(join(bundles, `.${cutShort}.0123.partial`), 'zi');
    // As a restored database finds those that were taken after its backup.
    writeFileSync(join(bundles, 'unknown.zip'), 'zip');
    const twoHoursAgo = Date.now() - 7200_000;
    await db.updateTable('uploads').set({ startedAt: twoHoursAgo }).execute();
    const recent = await upload();
    await removeOrphans(league);
    expect(readdirSync(bundles).sort()).toEqual([kept, recent, 'unknown.zip'].sort());
    await expect(keepUpload(db, `bundles/${orphan}`)).rejects.toThrow('took too long');
  });
});

test('an attachment that no review has is removed, and one that a review has stays even if it is sent again', async () => {
  await inLeague(await newLeague([rubric]), async (league) => {
    const { db, store, key } = league;
    const judge = await admit(league, OTHER_KEY, 'Judge', 'reviewer');
    await acceptRun(db, { id: 'run', entrant: judge.id, kind: 'submission', object: 'x' }, base.rubric.digest);
    await finish(db, await claimWork(db), sealed(base, key), 0);
    const file = join(tempDir(), 'proof.txt');
    writeFileSync(file, 'proof');
    const [used, unused] = ['proof', 'never used'].map((text) => attachmentObject(digestOf(text)));
    const upload = (object) => noteUpload(db, object).then(() => store.put(object, Buffer.from('proof')));
    for (const object of [used, unused]) await upload(object);
    const decision = { rubric, key: OTHER_KEY, decision: 'reject', reason: 'Copied.', attach: [file] };
    await takeReview(league, judge, (await signReview(run, base.episodes[0].id, decision)).seal);
    await upload(used);
    await db.updateTable('uploads').set({ startedAt: 0 }).execute();
    await removeOrphans(league);
    expect(readdirSync(join(league.folder, 'store/attachments'))).toEqual([basename(used)]);
  });
});

test("a suspended reviewer is trusted alike by each server's copy of the folder", async () => {
  await inLeague(await newLeague([rubric]), async (league) => {
    const before = readFileSync(league.trustFile);
    await admit(league, KEY, 'judge', 'reviewer');
    await setSuspended(league, 'judge', true);
    const here = await trustOf(league);
    writeFileSync(league.trustFile, before);
    expect((await trustOf(league)).keys.map(({ name }) => name)).toEqual(here.keys.map(({ name }) => name));
  });
});

test("a closed attempt's loose files are removed, and no others", async () => {
  await inLeague(await newLeague([rubric]), async (league) => {
    const { db, store } = league;
    const { id: entrant } = await admit(league, KEY, 'Ada', 'entrant');
    const attempt = { entrant, rubric: base.rubric.digest, plan: '', receipt: '', startedAt: 0, movedAt: 0 };
    const rows = [
      { ...attempt, id: 'closed', number: 1, closedAt: 1 },
      { ...attempt, id: 'open', number: 2, closedAt: null },
    ];
    await db.insertInto('attempts').values(rows).execute();
    const kept = ['attempts/open/a', 'attempts/set-aside/closed-0.zip', 'attempts/unknown/a'];
    for (const key of [...kept, 'attempts/closed/a', 'attempts/closed/b']) await store.put(key, Buffer.from('log'));
    await removeClosedFiles(league);
    const left = [];
    for await (const key of store.list('attempts/')) left.push(key);
    expect(left.sort()).toEqual(kept);
  });
});

test('a restart reads only the sheets that changed, or that a change of trust bears on', async () => {
  await inLeague(await newLeague([rubric]), async (league) => {
    const { db, folder } = league;
    const key = quickKey(join(folder, 'key.pem'));
    const { id: entrant } = await admit(league, KEY, 'Ada', 'entrant');
    await db.transaction().execute(async (tx) => {
      for (let n = 0; n < 100; n++)
        await acceptRun(tx, { id: `${n}`, entrant, kind: 'submission', object: 'x' }, base.rubric.digest);
    });
    for (let work = await claimWork(db); work; work = await claimWork(db))
      await finish(db, work, { ...sealed(madeUpSheet(base, { agent: work.run, games: 1 }), key), episodes: [] }, 0);
    const trust = await trustOf(league);
    const standings = standingsOf(league);
    const first = JSON.stringify(await standings.report(trust));
    standings.save();
    const restarted = async (under = trust) => standingsOf(league).report(under);
    const grading = (run) => db.updateTable('gradings').where('run', '=', run);

    const distrusted = await restarted({ ...trust, keys: [] });
    expect(distrusted.boards.map((board) => board.class)).toEqual(['provisional']);
    // This sheet can no longer be read, so a report shows that it was not.
    await grading('0').set({ sheet: 'damaged' }).execute();
    expect(JSON.stringify(await restarted())).toBe(first);
    expect(JSON.stringify(await restarted({ ...trust, rubrics: [...trust.rubrics, base.evidence] }))).toBe(first);

    // The database was put back, and has other sheets at the same revisions.
    const { sheet, seal, row } = sealed(madeUpSheet(base, { agent: 'other', games: 1 }), key);
    await grading('1').set({ sheet, seal, row, verifiedAt: 1 }).execute();
    await db.deleteFrom('gradings').where('run', '=', '2').execute();
    const agents = (await restarted()).boards[0].runs.map(({ agent }) => agent);
    expect(['other', '1', '2', '3'].filter((agent) => agents.includes(agent))).toEqual(['other', '3']);

    const cache = join(folder, 'board.cache');
    writeFileSync(cache, readFileSync(cache, 'latin1').replace('official', 'offxcial'), 'latin1');
    await expect(restarted()).rejects.toThrow('is refused');
  });
});

test('a database of the first schema keeps its reviewers, its waiting work and what its runs were joined from', async () => {
  const file = join(tempDir(), 'league.db');
  const old = await openDatabase(file, '001-first');
  const reviewer = {
    id: 'key',
    publicKey: 'public',
    name: 'Judge',
    role: 'reviewer',
    admittedAt: 1,
    suspendedAt: null,
  };
  await old.insertInto('entrants').values(reviewer).execute();
  await old.insertInto('rubrics').values({ digest: 'rubric', name: 'cup', source: '{}', addedAt: 1 }).execute();
  await acceptRun(old, { id: 'run', entrant: 'key', kind: 'submission', object: 'x' }, 'rubric');
  await acceptRun(old, { id: 'joined', entrant: 'key', kind: 'submission', object: 'y' }, 'rubric');
  const sheet = JSON.stringify({ episodes: [{}, { earlierSeals: ['part'] }] });
  await old.updateTable('gradings').set({ dueAt: null, sheet }).where('run', '=', 'joined').execute();
  await old.destroy();
  const db = await openDatabase(file);
  expect(await db.selectFrom('entrants').selectAll().execute()).toEqual([
    { ...reviewer, revoked: null, revokedAt: null },
  ]);
  expect(await claimWork(db)).toMatchObject({ run: 'run', hasSheet: false, isSound: false });
  expect(await db.selectFrom('earlierSeals').selectAll().execute()).toEqual([
    { run: 'joined', rubric: 'rubric', evidence: 'part' },
  ]);
  expect(await db.selectFrom('gradings').select('run').where('isSound', '=', 1).execute()).toEqual([{ run: 'joined' }]);
  await db.destroy();
});
