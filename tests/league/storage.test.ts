// What a league keeps, with no server running.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { madeUpSheet } from '../../scripts/made-up-sheets.js';
import { openDatabase } from '../../src/league/database/open.js';
import { admit } from '../../src/league/entrants.js';
import { sealed, standIn } from '../../src/league/grading/grade.js';
import { claimWork, finish, postpone } from '../../src/league/grading/work.js';
import { removeClosedFiles } from '../../src/league/play/closing.js';
import { planAttempt } from '../../src/league/play/plan.js';
import { acceptRun } from '../../src/league/runs.js';
import { defaultSettings } from '../../src/league/settings.js';
import { standingsOf } from '../../src/league/site/standings.js';
import { trustOf } from '../../src/league/trust.js';
import { keepUpload, removeOrphans, storeBundle } from '../../src/league/uploads.js';
import { loadRubric } from '../../src/rubric/find.js';
import { fingerprintOf } from '../../src/sign/public-key.js';
import { reportOf, rowsOf } from '../report/support.js';
import { tempDir } from '../support/cli.js';
import { FIXTURE, KEY, readJson, sheetOf, trustFile } from '../support/runs.js';
import { inLeague, newLeague, rubricOf } from './support.js';

const base = await sheetOf(FIXTURE);

test('a bundle that no run came to have is removed, and no other', async () => {
  await inLeague(await newLeague(), async (league) => {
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

test("a closed attempt's loose files are removed, and no others", async () => {
  await inLeague(await newLeague(), async (league) => {
    const { db, store } = league;
    const { id: entrant } = await admit(league, KEY, 'Ada', 'entrant');
    const { digest: rubric } = await db.selectFrom('rubrics').select('digest').executeTakeFirst();
    const attempt = { entrant, rubric, plan: '', receipt: '', startedAt: 0, movedAt: 0 };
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

test('work is suspect only once eight claims in a row have lapsed, and after that at each lapse', async () => {
  await inLeague(await newLeague(), async (league) => {
    const { db } = league;
    const { id: entrant } = await admit(league, KEY, 'Ada', 'entrant');
    const { digest } = await db.selectFrom('rubrics').select('digest').executeTakeFirst();
    await acceptRun(db, { id: 'run', entrant, kind: 'submission', object: 'x' }, digest);
    async function claimAgain() {
      await db.updateTable('gradings').set({ dueAt: 0 }).execute();
      return claimWork(db);
    }
    for (let lapses = 0; lapses < 8; lapses++)
      expect(await claimAgain()).toMatchObject({ isSuspect: false, failures: 0 });
    const suspect = await claimAgain();
    expect(suspect).toMatchObject({ isSuspect: true, failures: 8 });
    await postpone(db, suspect);
    expect([(await claimAgain()).isSuspect, (await claimAgain()).isSuspect]).toEqual([false, true]);
  });
});

test('a restart reads only the sheets that changed, or that a change of trust bears on', async () => {
  await inLeague(await newLeague(), async (league) => {
    const { db, folder, key } = league;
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

test('a database of the first schema keeps its reviewers and its waiting work', async () => {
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
  await old.destroy();
  const db = await openDatabase(file);
  expect(await db.selectFrom('entrants').selectAll().execute()).toEqual([
    { ...reviewer, revoked: null, revokedAt: null },
  ]);
  expect(await claimWork(db)).toMatchObject({ run: 'run', hasSheet: false });
  await db.destroy();
});

test('the sheets of attempts that cannot be verified stay apart, and name no held-out game', async () => {
  const loaded = loadRubric(await rubricOf({ lamps: {}, pairs: { heldOut: { alias: 'held-out-1' } } }));
  const trust = readJson(trustFile([[KEY, 'recorder', 'verifier']], [loaded.rubric.digest]));
  async function standInFor(attempt) {
    const who = { id: `${attempt}`.repeat(32), entrant: { name: 'Ada', key: fingerprintOf(KEY.publicKey), attempt } };
    const plan = planAttempt(
      who,
      { agent: { name: 'bot' }, pace: 'ticks:3', origin: 'live' },
      loaded.rubric,
      defaultSettings().limits,
    );
    const job = { work: { run: who.id, kind: 'attempt' }, rubric: { rubric: loaded.rubric }, trust };
    const { sheet, seal } = await standIn({ ...job, plan }, join(tempDir(), 'run'), KEY);
    expect(sheet).not.toMatch(/\bpairs\b/);
    return new Map(Object.entries({ 'sheet.json': sheet, 'sheet.seal.json': seal }));
  }
  const [row] = rowsOf(reportOf([await standInFor(1), await standInFor(2)], trust));
  expect(row.attempts).toHaveLength(2);
});

test('a sheet that a report would refuse is never stored', () => {
  expect(() => sealed({ ...base, score: 'high' }, KEY)).toThrow('Cannot use a sheet');
});
