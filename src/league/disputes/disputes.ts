import { digestOf, hexOf } from '../../model/digest.js';
import type { Sheet } from '../../model/generated/sheet.js';
import { firstFew } from '../../model/wording.js';
import { hasSecrets } from '../../publish/may-publish.js';
import { type DisputeView, type NewDispute, type OpenCases, timeText } from '../api.js';
import type { Database, Entrant, Grading } from '../database/tables.js';
import { Refusal } from '../http/refusal.js';
import type { League } from '../league.js';
import { findGrading } from '../run-lookup.js';
import { nextRevision } from '../runs.js';
import { beginDecision } from './reviews.js';

type RunUnderRubric = Pick<Grading, 'run' | 'rubric'>;

const WITHHELD = 'Withheld, since it could name a held-out game.';
const MOST_LISTED = 1000;

const disputesIn = (db: Database) =>
  db
    .selectFrom('disputes')
    .innerJoin('entrants as opener', 'opener.id', 'disputes.entrant')
    .leftJoin('entrants as judge', 'judge.id', 'disputes.reviewer')
    .selectAll('disputes')
    .select(['opener.name as openerName', 'judge.name as judgeName'])
    .orderBy('openedAt')
    .orderBy('disputes.id');

type Row = Awaited<ReturnType<ReturnType<typeof disputesIn>['executeTakeFirstOrThrow']>>;

function viewOf(row: Row, shown = (text: string) => text): DisputeView {
  const { id, run, rubric, episode, openerName, judgeName, review, answer, closedAt } = row;
  return {
    id,
    run,
    rubric,
    episode,
    entrant: openerName,
    reason: shown(row.reason),
    openedAt: timeText(row.openedAt),
    answer:
      closedAt === null
        ? null
        : { reviewer: judgeName ?? '', review, reason: shown(answer ?? ''), at: timeText(closedAt) },
  };
}

/** The disputes of a sheet's episodes, whichever copy of the run they were opened on, as anyone may see them. */
export async function publicDisputes(
  db: Database,
  run: string,
  rubric: string,
  readSheet: () => Sheet,
): Promise<DisputeView[]> {
  const own = db.selectFrom('gradedEpisodes').select('evidence').where('run', '=', run).where('rubric', '=', rubric);
  const rows = await disputesIn(db).where('evidence', 'in', own).where('rubric', '=', rubric).execute();
  if (rows.length === 0) return [];
  const sheet = readSheet();
  const hides = hasSecrets(sheet) || sheet.games.some(({ heldOut }) => heldOut);
  return rows.map((row) => viewOf(row, (text) => (hides ? WITHHELD : text)));
}

const episodesIn = (db: Database) =>
  db.selectFrom('gradedEpisodes').select(['run', 'gradedEpisodes.rubric', 'episode', 'evidence']);

/** In the first run that came with it. */
async function findEvidence(db: Database, evidence: string) {
  const copies = episodesIn(db)
    .innerJoin('runs', 'runs.id', 'run')
    .whereRef('runs.rubric', '=', 'gradedEpisodes.rubric');
  const first = await copies.where('evidence', '=', evidence).orderBy('acceptedAt').limit(1).executeTakeFirst();
  if (first) return first;
  throw new Refusal('not-found', 'The league has not verified that episode.', 'Submit its run first.');
}

async function findEpisode(db: Database, grading: RunUnderRubric, episode: string) {
  const ofRun = episodesIn(db).where('run', '=', grading.run).where('rubric', '=', grading.rubric);
  const all = await ofRun.orderBy('place').execute();
  const found = all.find((each) => each.episode === episode);
  if (found) return found;
  const ids = all.map((each) => each.episode);
  const hint = ids.length > 0 ? `It has ${firstFew(ids, 20)}.` : 'It has none that were checked.';
  throw new Refusal('not-found', `The run has no episode named ${episode}.`, hint);
}

/** Opens a dispute, which changes no score. The same words on the same episode are the same dispute. */
export async function openDispute({ db, settings }: League, entrant: Entrant, asked: NewDispute): Promise<DisputeView> {
  const episode = await (asked.evidence === undefined
    ? findEpisode(db, await findGrading(db, asked.run ?? ''), asked.episode)
    : findEvidence(db, asked.evidence));
  const { reason } = asked;
  const id = hexOf(digestOf(JSON.stringify([entrant.id, episode.evidence, episode.rubric, reason]))).slice(0, 32);
  const { openDisputes } = settings.limits;
  const stored = (from: Database) => disputesIn(from).where('disputes.id', '=', id);
  await db.transaction().execute(async (tx) => {
    await nextRevision(tx);
    if (await stored(tx).executeTakeFirst()) return;
    const own = tx.selectFrom('disputes').select('id').where('entrant', '=', entrant.id);
    if ((await own.where('closedAt', 'is', null).execute()).length >= openDisputes)
      throw new Refusal('forbidden', `An entrant may have ${openDisputes} disputes open.`, 'Wait for a reviewer.');
    const dispute = { id, ...episode, entrant: entrant.id, reason, openedAt: Date.now() };
    await tx.insertInto('disputes').values(dispute).execute();
  });
  return viewOf(await stored(db).executeTakeFirstOrThrow());
}

/** Closes an episode's open disputes, and leaves its verdict as it is. */
export async function dismiss(
  { db }: League,
  reviewer: Entrant,
  grading: RunUnderRubric,
  asked: Pick<NewDispute, 'episode' | 'reason'>,
) {
  const { evidence, rubric } = await findEpisode(db, grading, asked.episode);
  const answer = { reviewer: reviewer.id, answer: asked.reason };
  await db.transaction().execute(async (tx) => {
    await beginDecision(tx, reviewer);
    await tx
      .updateTable('disputes')
      .set({ ...answer, closedAt: Date.now() })
      .where(({ and }) => and({ evidence, rubric }))
      .where('closedAt', 'is', null)
      .execute();
  });
  const closed = await disputesIn(db)
    .where(({ and }) => and({ evidence, rubric, ...answer }))
    .execute();
  if (closed.length === 0) throw new Refusal('not-found', `${asked.episode} has no open dispute.`);
  return { disputes: closed.map((row) => viewOf(row)) };
}

/** What waits for a reviewer: disputes, the oldest first, and episodes that the checks could not settle. */
export async function openCases({ db }: League): Promise<OpenCases> {
  const disputes = await disputesIn(db).where('closedAt', 'is', null).limit(MOST_LISTED).execute();
  const doubts = await db
    .selectFrom('gradedEpisodes')
    .innerJoin('runs', 'runs.id', 'run')
    .select(['run', 'gradedEpisodes.rubric', 'episode'])
    .where('verdict', '=', 'needs-review')
    .orderBy('acceptedAt')
    .orderBy('place')
    .limit(MOST_LISTED)
    .execute();
  return { disputes: disputes.map((row) => viewOf(row)), doubts };
}
