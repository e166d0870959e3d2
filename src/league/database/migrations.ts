import type { ColumnDefinitionBuilder, Kysely, Migration } from 'kysely';

const needed = (column: ColumnDefinitionBuilder) => column.notNull();
const id = (column: ColumnDefinitionBuilder) => column.notNull().primaryKey();
const refersTo = (target: string) => (column: ColumnDefinitionBuilder) => column.notNull().references(target);

async function first({ schema }: Kysely<unknown>): Promise<void> {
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
}

/** They run in the order of their names. One that has been released never changes. */
export const MIGRATIONS: Record<string, Migration> = {
  '001-first': { up: first },
};
