import { UsageError } from '../model/errors.js';
import type { LoadedRubric } from '../model/rubric.js';
import { loadRubric } from '../rubric/find.js';
import { addTrustedRubric } from '../sign/trust.js';
import type { League } from './league.js';

/** Adds a rubric, and lists it in the trust file. Adding it again changes nothing. */
export async function addRubric({ db, trustFile }: League, { rubric, screenshots }: LoadedRubric): Promise<void> {
  const { digest, name } = rubric;
  const latest = await db.selectFrom('rubrics').select('addedAt').orderBy('addedAt', 'desc').executeTakeFirst();
  const addedAt = Math.max(Date.now(), (latest?.addedAt ?? 0) + 1);
  await db
    .insertInto('rubrics')
    .values({ digest, name, source: JSON.stringify({ rubric, screenshots }), addedAt })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  addTrustedRubric(trustFile, digest);
}

const byDigest = new Map<string, LoadedRubric>();

/** In the order in which they were added. */
export async function rubricsOf({ db }: League): Promise<LoadedRubric[]> {
  const rubrics: LoadedRubric[] = [];
  for (const { digest } of await db.selectFrom('rubrics').select('digest').orderBy('addedAt').execute()) {
    const stored = db.selectFrom('rubrics').select('source').where('digest', '=', digest);
    const rubric = byDigest.get(digest) ?? loadRubric(JSON.parse((await stored.executeTakeFirstOrThrow()).source));
    byDigest.set(digest, rubric);
    rubrics.push(rubric);
  }
  return rubrics;
}

/** By its digest's start, or the latest of that name, which by default is its first rubric's. @throws UsageError */
export async function findRubric(league: League, wanted?: string): Promise<LoadedRubric> {
  const all = await rubricsOf(league);
  const name = wanted ?? all[0]?.rubric.name;
  const isNamedBy = (digest: string) => /^sha256:\w{12}/.test(name ?? '') && digest.startsWith(name ?? '');
  const found = all.findLast(({ rubric }) => rubric.name === name || isNamedBy(rubric.digest));
  if (found) return found;
  const hint = `It has ${[...new Set(all.map(({ rubric }) => rubric.name))].join(', ') || 'none'}.`;
  throw new UsageError('The league has no such rubric.', { code: 'not-found', hint });
}
