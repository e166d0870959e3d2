import initSqlJs, { type Database, type SqlJsStatic } from 'sql.js';
import { messageOf } from '../../model/errors.js';
import type { Json } from '../../model/json.js';
import { SaveDamage, valueCounter } from '../damage.js';
import type { SaveFile } from './format.js';
import { withLogApplied } from './sqlite-log.js';
import { plainValues } from './typed.js';

// Views, virtual tables and computed columns are programs that the file supplies, so none of them is read.
// They are deleted from the copy, since a forged row of the schema can pass one off as a table of the same name.
const KEEP_ONLY_TABLES = `PRAGMA writable_schema = ON;
  DELETE FROM sqlite_schema WHERE CAST(sql AS TEXT) NOT LIKE 'CREATE TABLE %';
  PRAGMA writable_schema = RESET`;
const TABLES = "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0 AND name NOT GLOB 'sqlite_*'";
const STORED_COLUMNS = 'SELECT name FROM pragma_table_xinfo(?) WHERE hidden IN (0, 3)';

/** SQLite runs as WebAssembly, so a hostile file reaches no memory of this process. */
let engine: Promise<SqlJsStatic> | undefined;

const damaged = () => new SaveDamage('it is not an SQLite database, or is damaged');
const quoted = (name: string) => `"${name.replaceAll('"', '""')}"`;

/** SQLite reads a damaged page as one with fewer or emptier rows, unless it is asked to check. */
function isSound(database: Database, table: string): boolean {
  const [columns] = database.exec(`PRAGMA table_xinfo(${quoted(table)})`);
  // The check would run a computed column.
  if (columns?.values.some((column) => column.at(-1) === 2)) return true;
  try {
    const [findings] = database.exec(`PRAGMA quick_check(${quoted(table)})`);
    // Its other findings are of values that break a constraint, which the game reads as they are.
    return !findings?.values.some(([finding]) => String(finding).startsWith('***'));
  } catch (error) {
    // An index may be sorted by a function that only the game has.
    return messageOf(error).startsWith('no such collation');
  }
}

function readTables(database: Database): Json {
  const count = valueCounter();

  function* rows(sql: string, ...parameters: string[]): Generator<Json[]> {
    const statement = database.prepare(sql, parameters);
    // The library's types lack this option.
    const get: (parameters: null, options: { useBigInt: boolean }) => unknown[] = statement.get.bind(statement);
    const columns = statement.getColumnNames();
    function counted(cell: unknown, at: number): Json {
      const value = plainValues(cell);
      // Rows may share pages, or a long default, and each repeats the names of its columns.
      count((columns[at]?.length ?? 0) + (typeof value === 'string' ? value.length : 0));
      return value;
    }
    while (statement.step()) yield get(null, { useBigInt: true }).map(counted);
    statement.free();
  }

  const names = (sql: string, ...parameters: string[]) => Array.from(rows(sql, ...parameters), String);
  function readTable(table: string): Json {
    if (!isSound(database, table)) throw damaged();
    const columns = names(STORED_COLUMNS, table);
    const all = rows(`SELECT ${columns.map(quoted).join()} FROM ${quoted(table)} NOT INDEXED`);
    return Array.from(all, (row) => Object.fromEntries(columns.map((column, at) => [column, row[at] ?? null])));
  }
  return Object.fromEntries(names(TABLES).map((table) => [table, readTable(table)]));
}

/** Each table as a list of rows. A blob is read as UTF-8 text. @throws SaveDamage */
export async function parse({ bytes, companion }: SaveFile): Promise<Json> {
  engine ??= initSqlJs();
  const database = new (await engine).Database(withLogApplied(bytes, companion));
  try {
    database.run('PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON; PRAGMA ignore_check_constraints = ON');
    // Once the schema is writable, SQLite passes over the rows of it that it cannot read.
    if (!isSound(database, 'sqlite_master')) throw damaged();
    database.run(KEEP_ONLY_TABLES);
    return readTables(database);
  } catch (error) {
    throw error instanceof SaveDamage ? error : damaged();
  } finally {
    database.close();
  }
}
