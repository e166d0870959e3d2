import type { LineChartProps, MeterProps } from '../../web/ui/charts.js';
import type { Tone } from '../../web/ui/tones.js';

/** Sheets and reports are described once, as blocks of plain text. Each renderer escapes them for its own format. */
export type Block =
  | { kind: 'heading'; level: 1 | 2 | 3; text: string }
  | { kind: 'lead'; text: string; tone: Tone }
  | { kind: 'text'; text: string }
  | { kind: 'facts'; rows: [label: string, value: string][] }
  | { kind: 'list'; items: string[] }
  | { kind: 'table'; columns: Column[]; rows: Cell[][] }
  /** Only a page shows it, so it adds no fact of its own. */
  | { kind: 'chart'; chart: LineChartProps };

export interface Column {
  name: string;
  numeric?: boolean;
}

export interface Cell {
  text: string;
  tone?: Tone;
  /** A picture's path from the document. */
  picture?: string;
  /** From 0 to 1, for a page to shade the cell by. */
  heat?: number;
  /** For a page to draw under the text. */
  bar?: MeterProps;
}

export interface ColumnOf<Row> extends Column {
  /** Null for nothing. */
  of(row: Row): Cell | string | number | null | undefined;
  /** Keep the column even where it is empty throughout. */
  always?: boolean;
}

/** A table of the rows, less the columns that say nothing. With no rows, there is no table. */
export function table<Row>(rows: readonly Row[], all: ColumnOf<Row>[]): Block[] {
  const columns = all.filter(({ of, always }) => always || rows.some((row) => (of(row) ?? null) !== null));
  const cellOf = (value: ReturnType<ColumnOf<Row>['of']>): Cell => {
    if (value === null || value === undefined) return { text: '–', tone: 'muted' };
    return typeof value === 'object' ? value : { text: String(value) };
  };
  return rows.length === 0
    ? []
    : [{ kind: 'table', columns, rows: rows.map((row) => columns.map(({ of }) => cellOf(of(row)))) }];
}

export type Fact = [label: string, value: string | false | null | undefined];

/** The facts that have a value. */
export function facts(rows: Fact[]): Block {
  return { kind: 'facts', rows: rows.flatMap(([label, value]): [string, string][] => (value ? [[label, value]] : [])) };
}

export function list(items: string[]): Block[] {
  return items.length === 0 ? [] : [{ kind: 'list', items }];
}

/** The blocks under a heading, or nothing where there are none. */
export function section(text: string, blocks: Block[], level: 2 | 3 = 2): Block[] {
  return blocks.length === 0 ? [] : [{ kind: 'heading', level, text }, ...blocks];
}
