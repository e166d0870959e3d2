import type { Attempt, AttemptEpisode, Database } from '../database/tables.js';
import type { Lease } from './lease.js';

export type EpisodeKey = Pick<AttemptEpisode, 'attempt' | 'place'>;

/** An episode as it was stored: its files, and the log entries that came after them. */
export interface Claimed extends Pick<AttemptEpisode, 'files' | 'logged'> {
  later: string[];
}

export const episodeRow = (db: Database, { attempt, place }: EpisodeKey) =>
  db.updateTable('episodes').where('attempt', '=', attempt).where('place', '=', place);

/** The episodes of an attempt that a live server hosts. */
export const hostedEpisodes = (db: Database, attempt: string) =>
  db
    .selectFrom('episodes')
    .innerJoin('servers', 'servers.id', 'episodes.server')
    .select(['place', 'server'])
    .where('attempt', '=', attempt)
    .execute();

/** Takes an episode for this server, unless it is sealed, another has it, or its attempt has `most` open already. */
export function claimEpisode(lease: Lease, { id }: Attempt, place: number, most: number) {
  return lease.write(async (tx): Promise<Claimed | 'sealed' | 'elsewhere' | 'too-many'> => {
    // It locks the attempt's row, so that two servers count its episodes one after the other.
    await tx.updateTable('attempts').set({ id }).where('id', '=', id).execute();
    const others = (await hostedEpisodes(tx, id)).filter((each) => each.place !== place || each.server !== lease.id);
    if (others.some((each) => each.place === place)) return 'elsewhere';
    if (others.length >= most) return 'too-many';
    const claimed = await episodeRow(tx, { attempt: id, place })
      .where('result', 'is', null)
      .set({ server: lease.id })
      .returning(['files', 'logged'])
      .executeTakeFirst();
    if (!claimed) return 'sealed';
    const entries = await tx
      .selectFrom('logEntries')
      .select('lines')
      .where('attempt', '=', id)
      .where('place', '=', place)
      .where('number', '>', claimed.logged)
      .orderBy('number')
      .execute();
    return { ...claimed, later: entries.map(({ lines }) => lines) };
  });
}

/** Notes that the store has these files, which hold the episode's first `logged` entries. A result seals it. */
export async function noteFiles(tx: Database, key: EpisodeKey, saved: Partial<AttemptEpisode> & { logged: number }) {
  if (saved.result)
    await tx.updateTable('attempts').set({ movedAt: Date.now() }).where('id', '=', key.attempt).execute();
  await episodeRow(tx, key).set(saved).execute();
  await tx
    .deleteFrom('logEntries')
    .where('attempt', '=', key.attempt)
    .where('place', '=', key.place)
    .where('number', '<=', saved.logged)
    .execute();
}
