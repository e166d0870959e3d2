import type { ComponentChildren } from 'preact';

export interface TableColumn<Row> {
  name: ComponentChildren;
  /** Null for nothing. */
  of(row: Row): ComponentChildren;
  /** `names` is the column that says whose row it is, and `prose` has sentences. */
  kind?: 'names' | 'numeric' | 'prose';
  /** A fitted table drops it in a narrow window. */
  minor?: boolean;
  /** Keep the column even where it is empty throughout. */
  always?: boolean;
  /** From 0 to 100, to shade the cell by. */
  heat?(row: Row): number | null | undefined;
  /** What `enhanceTables` sorts by, where the cell's text does not start with it. */
  order?(row: Row): number | null | undefined;
}

interface TableProps<Row> {
  /** What a screen reader calls it. */
  label: string;
  rows: readonly Row[];
  columns: readonly TableColumn<Row>[];
  /** It is never wider than the page, and the window scrolls it. Otherwise it scrolls in a box of its own. */
  fitted?: boolean;
  /** `enhanceTables` lets the reader sort and search it. */
  sortable?: boolean;
  idOf?(row: Row): string | undefined;
}

const classes = (...names: (string | false | undefined)[]) => names.filter(Boolean).join(' ') || undefined;

function cell<Row>(row: Row, { of, kind, minor, heat, order }: TableColumn<Row>) {
  const content = of(row) ?? '–';
  if (kind === 'names') return <th scope="row">{content}</th>;
  const shade = heat?.(row);
  return (
    <td
      class={classes(kind, minor && 'minor', !!shade && 'heat')}
      style={shade ? `--heat:${Math.round(shade)}` : undefined}
      data-order={order?.(row) ?? undefined}
    >
      {content}
    </td>
  );
}

/** As a component, a row is built only while it is drawn, so a long table is never in memory as a tree. */
function TableRow<Row>({ row, id, columns }: { row: Row; id?: string; columns: readonly TableColumn<Row>[] }) {
  return <tr id={id}>{columns.map((column) => cell(row, column))}</tr>;
}

/** A table whose headers stay in view, less the columns that say nothing. With no rows, there is no table. */
export function Table<Row>({ label, rows, columns, fitted, sortable, idOf }: TableProps<Row>) {
  if (rows.length === 0) return null;
  const shown = columns.filter(({ of, always }) => always || rows.some((row) => (of(row) ?? null) !== null));

  const table = (
    <table aria-label={label} data-sortable={sortable}>
      <thead>
        <tr>
          {shown.map(({ name, kind, minor }, at) => (
            <th key={at} scope="col" class={classes(kind, minor && 'minor')}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, at) => (
          <TableRow key={at} row={row} id={idOf?.(row)} columns={shown} />
        ))}
      </tbody>
    </table>
  );
  return (
    <div class={fitted ? 'card fitted' : 'card scrolling'} tabIndex={fitted ? undefined : 0}>
      {table}
    </div>
  );
}
