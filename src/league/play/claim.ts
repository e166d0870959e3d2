import type { Attempt, AttemptEpisode, Database } from '../database/tables.js';
import type { Lease } from './lease.js';

export type EpisodeKey = Pick<AttemptEpisode, 'attempt' | 'place'>;

/** An episode as it was stored: its files, and the log entries that came after them. */
export interface Claimed extends Pick<AttemptEpisode, 'files' | 'logged' | 'failedAt' | 'retryAt' | 'crashes'> {
  later: string[];
}

export const episodeRow = (db: Database, { attempt, place }: EpisodeKey) =>
  db.updateTable('episodes').where('attempt', '=', attempt).where('place', '=', place);

/** The episodes of an entrant that a live server hosts. */
const hostedEpisodes = (db: Database, entrant: string) =>
  db
    .selectFrom('attempts')
    .innerJoin('episodes', 'episodes.attempt', 'attempts.id')
    .innerJoin('servers', 'servers.id', 'episodes.server')
    .select(['attempt', 'place', 'server'])
    .where('entrant', '=', entrant)
    .where('closedAt', 'is', null)
    .execute();

/** Takes an episode for this server, unless it is sealed, another has it, or its entrant has `most` open already. */
export function claimEpisode(lease: Lease, { id, entrant }: Attempt, place: number, most: number) {
  const isThis = (each: EpisodeKey) => each.attempt === id && each.place === place;
  return lease.write(async (tx): Promise<Claimed | 'sealed' | 'elsewhere' | 'too-many'> => {
    // It locks the entrant's row, so that two servers count their episodes one after the other.
    await tx.updateTable('entrants').set({ id: entrant }).where('id', '=', entrant).execute();
    const others = (await hostedEpisodes(tx, entrant)).filter((each) => !isThis(each) || each.server !== lease.id);
    if (others.some(isThis)) return 'elsewhere';
    if (others.length >= most) return 'too-many';
    const claimed = await episodeRow(tx, { attempt: id, place })
      .where('result', 'is', null)
      .set({ server: lease.id })
      .returning(['files', 'logged', 'failedAt', 'retryAt', 'crashes'])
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
  await episodeRow(tx, key).set(saved).execute();
  await tx
    .deleteFrom('logEntries')
    .where('attempt', '=', key.attempt)
    .where('place', '=', key.place)
    .where('number', '<=', saved.logged)
    .execute();
}
