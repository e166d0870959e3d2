import type { ColumnDefinitionBuilder, Kysely, Migration } from 'kysely';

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
    .addColumn('object', 'text', needed)
    .addColumn('acceptedAt', 'bigint', needed)
    .execute();
  await schema
    .createTable('gradings')
    .addColumn('run', 'text', refersTo('runs.id'))
    .addColumn('rubric', 'text', refersTo('rubrics.digest'))
    .addColumn('sheet', 'text')
    .addColumn('seal', 'text')
    .addColumn('verifiedAt', 'bigint')
    .addPrimaryKeyConstraint('gradings_key', ['run', 'rubric'])
    .execute();
  await addPlayTables(db);
}

/** They run in the order of their names. One that has been released never changes. */
export const MIGRATIONS: Record<string, Migration> = {
  '001-first': { up: first },
};
