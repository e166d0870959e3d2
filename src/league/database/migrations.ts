import { type ColumnDefinitionBuilder, type Kysely, type Migration, sql } from 'kysely';

const needed = (column: ColumnDefinitionBuilder) => column.notNull();
const id = (column: ColumnDefinitionBuilder) => column.notNull().primaryKey();
const refersTo = (target: string) => (column: ColumnDefinitionBuilder) => column.notNull().references(target);

async function addPlayTables({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable('attempts')
    .addColumn('id', 'text', id)
    .addColumn('entrant', 'text', refersTo('entrants.id'))
    .addColumn('number', 'integer', needed)
    .addColumn('rubric', 'text', refersTo('rubrics.digest'))
    .addColumn('plan', 'text', needed)
    .addColumn('receipt', 'text', needed)
    .addColumn('startedAt', 'bigint', needed)
    .addColumn('movedAt', 'bigint', needed)
    .addColumn('forfeitedAt', 'bigint')
    .addColumn('closedAt', 'bigint')
    // Two attempts that are asked for at once get the same number, so only one of them starts.
    .addUniqueConstraint('attempts_number', ['entrant', 'number'])
    .execute();
  await schema.createIndex('attempts_open').on('attempts').column('closedAt').execute();
  await schema
    .createTable('episodes')
    .addColumn('attempt', 'text', refersTo('attempts.id'))
    .addColumn('place', 'integer', needed)
    .addColumn('server', 'text')
    .addColumn('files', 'text')
    .addColumn('logged', 'integer', needed)
    .addColumn('result', 'text')
    .addPrimaryKeyConstraint('episodes_key', ['attempt', 'place'])
    .execute();
  await schema
    .createTable('logEntries')
    .addColumn('attempt', 'text', needed)
    .addColumn('place', 'integer', needed)
    .addColumn('number', 'integer', needed)
    .addColumn('lines', 'text', needed)
    .addPrimaryKeyConstraint('logEntries_key', ['attempt', 'place', 'number'])
    .execute();
  await schema
    .createTable('servers')
    .addColumn('id', 'text', id)
    .addColumn('mark', 'text', needed)
    .addColumn('seenAt', 'bigint', needed)
    .execute();
}

async function addBoardTables(db: Kysely<unknown>): Promise<void> {
  const { schema } = db;
  await schema
    .createTable('gradedEpisodes')
    .addColumn('run', 'text', refersTo('runs.id'))
    .addColumn('rubric', 'text', needed)
    .addColumn('place', 'integer', needed)
    .addColumn('episode', 'text', needed)
    .addColumn('evidence', 'text', needed)
    .addColumn('verdict', 'text', needed)
    .addPrimaryKeyConstraint('gradedEpisodes_key', ['run', 'rubric', 'place'])
    .execute();
  await schema
    .createTable('submissions')
    .addColumn('run', 'text', (column) => id(column).references('runs.id'))
    .addColumn('receipt', 'text', needed)
    .execute();
  await schema
    .createTable('reviews')
    .addColumn('digest', 'text', id)
    .addColumn('evidence', 'text', needed)
    .addColumn('reviewer', 'text', refersTo('entrants.id'))
    .addColumn('seal', 'text', needed)
    .addColumn('takenAt', 'bigint', needed)
    .execute();
  await schema
    .createTable('disputes')
    .addColumn('id', 'text', id)
    .addColumn('run', 'text', refersTo('runs.id'))
    .addColumn('rubric', 'text', needed)
    .addColumn('episode', 'text', needed)
    .addColumn('evidence', 'text', needed)
    .addColumn('entrant', 'text', refersTo('entrants.id'))
    .addColumn('reason', 'text', needed)
    .addColumn('openedAt', 'bigint', needed)
    .addColumn('closedAt', 'bigint')
    .addColumn('reviewer', 'text')
    .addColumn('review', 'text')
    .addColumn('answer', 'text')
    .execute();
  await schema.createTable('board').addColumn('revision', 'bigint', needed).execute();
  await sql`insert into board values (0)`.execute(db);
  const indexes = {
    runs: ['entrant'],
    gradings: ['dueAt', 'revision', 'row'],
    gradedEpisodes: ['evidence', 'verdict'],
    disputes: ['evidence'],
  };
  for (const [table, columns] of Object.entries(indexes))
    for (const column of columns) await schema.createIndex(`${table}_${column}`).on(table).column(column).execute();
}

async function first(db: Kysely<unknown>): Promise<void> {
  const { schema } = db;
  await schema
    .createTable('entrants')
    .addColumn('id', 'text', id)
    .addColumn('publicKey', 'text', needed)
    .addColumn('name', 'text', (column) => column.notNull().unique())
    .addColumn('role', 'text', needed)
    .addColumn('admittedAt', 'bigint', needed)
    .addColumn('suspendedAt', 'bigint')
    .execute();
  await schema
    .createTable('nonces')
    .addColumn('entrant', 'text', needed)
    .addColumn('nonce', 'text', needed)
    .addColumn('takenAt', 'bigint', needed)
    .addPrimaryKeyConstraint('nonces_key', ['entrant', 'nonce'])
    .execute();
  await schema
    .createTable('rubrics')
    .addColumn('digest', 'text', id)
    .addColumn('name', 'text', needed)
    .addColumn('source', 'text', needed)
    .addColumn('addedAt', 'bigint', needed)
    .execute();
  await schema
    .createTable('runs')
    .addColumn('id', 'text', id)
    .addColumn('entrant', 'text', refersTo('entrants.id'))
    .addColumn('kind', 'text', needed)
    .addColumn('rubric', 'text', refersTo('rubrics.digest'))
    .addColumn('object', 'text', needed)
    .addColumn('acceptedAt', 'bigint', needed)
    .execute();
  await schema
    .createTable('gradings')
    .addColumn('run', 'text', refersTo('runs.id'))
    .addColumn('rubric', 'text', refersTo('rubrics.digest'))
    .addColumn('dueAt', 'bigint')
    .addColumn('turn', 'integer', needed)
    .addColumn('claim', 'text')
    .addColumn('failures', 'integer', needed)
    .addColumn('revision', 'bigint', needed)
    .addColumn('row', 'text')
    .addColumn('refusal', 'text')
    .addColumn('verifiedAt', 'bigint')
    .addColumn('seal', 'text')
    .addColumn('sheet', 'text')
    .addPrimaryKeyConstraint('gradings_key', ['run', 'rubric'])
    .execute();
  await addPlayTables(db);
  await addBoardTables(db);
}

async function revocationsAndUploads({ schema }: Kysely<unknown>): Promise<void> {
  await schema.alterTable('entrants').addColumn('revoked', 'text').execute();
  await schema.alterTable('entrants').addColumn('revokedAt', 'bigint').execute();
  await schema.createTable('uploads').addColumn('object', 'text', id).addColumn('startedAt', 'bigint').execute();
  // The work that waits, in the order in which it is taken.
  await schema.dropIndex('gradings_dueAt').execute();
  const waiting = schema.createIndex('gradings_waiting').on('gradings').columns(['turn', 'dueAt']);
  await waiting.where('dueAt', 'is not', null).execute();
}

async function attemptTime({ schema }: Kysely<unknown>): Promise<void> {
  await schema.alterTable('attempts').addColumn('leftMs', 'bigint').execute();
  await schema.alterTable('attempts').addColumn('idleLeftMs', 'bigint').execute();
  await schema.alterTable('episodes').addColumn('failedAt', 'bigint').execute();
  await schema.alterTable('episodes').addColumn('retryAt', 'bigint').execute();
  await schema
    .alterTable('episodes')
    .addColumn('crashes', 'integer', (column) => column.notNull().defaultTo(0))
    .execute();
}

/** For joined runs whose sheets were stored before the table was there. */
async function fillEarlierSeals(db: Kysely<unknown>): Promise<void> {
  const joined = sql<{ run: string; rubric: string; sheet: string }>`
    select run, rubric, sheet from gradings where sheet like '%"earlierSeals"%'`;
  for (const { run, rubric, sheet } of (await joined.execute(db)).rows) {
    const episodes: { earlierSeals?: string[] }[] = JSON.parse(sheet).episodes;
    for (const evidence of new Set(episodes.flatMap(({ earlierSeals = [] }) => earlierSeals)))
      await sql`insert into "earlierSeals" values (${run}, ${rubric}, ${evidence})`.execute(db);
  }
}

async function lastingFaults(db: Kysely<unknown>): Promise<void> {
  const { schema } = db;
  await schema.alterTable('runs').addColumn('withdrawnAt', 'bigint').execute();
  await schema
    .alterTable('gradings')
    .addColumn('isSound', 'integer', (column) => column.notNull().defaultTo(0))
    .execute();
  await sql`update gradings set "isSound" = 1 where "dueAt" is null and sheet not like '%"verifier-fault"%'`.execute(
    db,
  );
  await schema
    .createTable('earlierSeals')
    .addColumn('run', 'text', refersTo('runs.id'))
    .addColumn('rubric', 'text', needed)
    .addColumn('evidence', 'text', needed)
    .addPrimaryKeyConstraint('earlierSeals_key', ['run', 'rubric', 'evidence'])
    .execute();
  await schema.createIndex('earlierSeals_evidence').on('earlierSeals').column('evidence').execute();
  await fillEarlierSeals(db);
}

/** They run in the order of their names. One that has been released never changes. */
export const MIGRATIONS: Record<string, Migration> = {
  '001-first': { up: first },
  '002-revocations-and-uploads': { up: revocationsAndUploads },
  '003-attempt-time': { up: attemptTime },
  '004-lasting-faults': { up: lastingFaults },
};
