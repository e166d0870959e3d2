// Sorting and search for `sortable` tables that came as markup. It moves the rows that are there, so the page need
// not carry its figures a second time as data.
import { count } from '../../model/wording.js';

const rowsOf = (table: HTMLTableElement) => [...(table.tBodies[0]?.rows ?? [])];
const collator = new Intl.Collator(undefined, { numeric: true });

function sortBy(table: HTMLTableElement, rows: readonly HTMLTableRowElement[], header: HTMLTableCellElement): void {
  const isNumeric = header.classList.contains('numeric');
  const keyed = rows.map((row) => {
    const cell = row.cells[header.cellIndex];
    const text = cell?.dataset.order ?? cell?.textContent ?? '';
    return { row, text, value: isNumeric ? Number.parseFloat(text) : 0 };
  });
  const filled = keyed.filter(({ value }) => !Number.isNaN(value));
  const compare = (a: (typeof keyed)[number], b: (typeof keyed)[number]) =>
    isNumeric ? a.value - b.value : collator.compare(a.text, b.text);

  const before = header.getAttribute('aria-sort');
  const descends = before === null ? isNumeric && header.cellIndex > 0 : before === 'ascending';
  for (const each of table.querySelectorAll('[aria-sort]')) each.removeAttribute('aria-sort');
  header.setAttribute('aria-sort', descends ? 'descending' : 'ascending');
  filled.sort((a, b) => (descends ? compare(b, a) : compare(a, b)));
  // A row with no figure is last either way.
  for (const { row } of [...filled, ...keyed.filter(({ value }) => Number.isNaN(value))]) table.tBodies[0]?.append(row);
}

function makeSortable(table: HTMLTableElement): void {
  const rows = rowsOf(table);
  if (rows.length < 2) return;
  for (const header of table.querySelectorAll<HTMLTableCellElement>('thead th')) {
    const button = document.createElement('button');
    // A link may not be inside a button, so a header that has one gets its button beside it.
    if (header.querySelector('a')) button.setAttribute('aria-label', `Sort by ${header.textContent}`);
    else button.append(...header.childNodes);
    button.addEventListener('click', () => sortBy(table, rows, header));
    header.append(button);
  }
}

function makeSearchable(search: HTMLElement, tables: readonly HTMLTableElement[]): void {
  const input = search.querySelector('input');
  const status = search.querySelector('[role=status]');
  if (!input || !status) return;
  const rows = tables.flatMap(rowsOf).map((row) => {
    const words = [...row.querySelectorAll('th, .prose')].map((cell) => cell.textContent);
    return { row, text: words.join(' ').toLowerCase() };
  });
  const narrow = () => {
    const words = input.value.toLowerCase().match(/\S+/g) ?? [];
    for (const { row, text } of rows) row.hidden = !words.every((word) => text.includes(word));
    status.textContent = words.length > 0 ? `${count(rows.filter(({ row }) => !row.hidden).length, 'row')} found` : '';
  };
  input.addEventListener('input', narrow);
  // Going back fills the field again, with no event.
  addEventListener('pageshow', narrow);
  search.hidden = false;
}

export function enhanceTables(): void {
  const tables = [...document.querySelectorAll<HTMLTableElement>('table[data-sortable]')];
  for (const table of tables) makeSortable(table);
  const search = document.querySelector('search');
  if (search) makeSearchable(search, tables);
}
