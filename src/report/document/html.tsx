import { LineChart, Meter } from '../../web/ui/charts.js';
import { Shell } from '../../web/ui/layout.js';
import { renderPage } from '../../web/ui/page.js';
import { Table, type TableColumn } from '../../web/ui/table.js';
import { Facts, Message } from '../../web/ui/text.js';
import type { Block, Cell } from './blocks.js';

/** In base64, by their paths from the document. */
type Pictures = Record<string, string>;

/** A longer cell is prose, and wraps. */
const SHORT_CELL = 40;

function cellContent({ text, tone, picture, bar }: Cell, pictures: Pictures) {
  if (picture !== undefined && Object.hasOwn(pictures, picture)) {
    const type = picture.endsWith('.png') ? 'png' : 'jpeg';
    return <img alt={text} src={`data:image/${type};base64,${pictures[picture]}`} />;
  }
  if (!bar) return tone ? <span class={tone}>{text}</span> : text;
  return (
    <>
      {text}
      <Meter {...bar} />
    </>
  );
}

function TableBlock({ block, pictures }: { block: Extract<Block, { kind: 'table' }>; pictures: Pictures }) {
  const names = block.columns.findIndex(({ numeric }) => !numeric);
  const columns = block.columns.map(({ name, numeric }, at): TableColumn<Cell[]> => {
    const isProse = block.rows.some((row) => (row[at]?.text.length ?? 0) > SHORT_CELL);
    return {
      name,
      always: true,
      kind: at === names ? 'names' : numeric ? 'numeric' : isProse ? 'prose' : undefined,
      of: (row) => row[at] && cellContent(row[at], pictures),
      heat: (row) => (row[at]?.heat ?? 0) * 100,
    };
  });
  return <Table label={block.columns[names]?.name ?? 'Figures'} rows={block.rows} columns={columns} />;
}

function renderBlock(block: Block, pictures: Pictures, id: string | undefined) {
  switch (block.kind) {
    case 'heading': {
      const Heading = `h${block.level}` as const;
      return <Heading id={id}>{block.text}</Heading>;
    }
    case 'lead':
      return <p class={`lead ${block.tone}`}>{block.text}</p>;
    case 'text':
      return <p class="about">{block.text}</p>;
    case 'list':
      return (
        <ul>
          {block.items.map((item, at) => (
            <li key={at}>
              <Message>{item}</Message>
            </li>
          ))}
        </ul>
      );
    case 'facts':
      return <Facts rows={block.rows} />;
    case 'table':
      return <TableBlock block={block} pictures={pictures} />;
    case 'chart':
      return <LineChart {...block.chart} />;
  }
}

export function Blocks({ blocks, pictures = {} }: { blocks: readonly Block[]; pictures?: Pictures }) {
  return <>{blocks.map((block) => renderBlock(block, pictures, undefined))}</>;
}

interface HtmlOptions {
  pictures?: Pictures;
  /** List the sections, with links, before the first of them. */
  contents?: boolean;
}

/** One file with no script, which asks the network for nothing. */
export function toHtml(title: string, blocks: readonly Block[], { pictures = {}, contents }: HtmlOptions = {}): string {
  const sections = blocks.flatMap((block, at) =>
    contents && block.kind === 'heading' && block.level === 2 ? [{ text: block.text, at }] : [],
  );
  const idOf = (at: number) => (contents ? `part-${at}` : undefined);
  const list = (
    <nav aria-label="Contents">
      <ul>
        {sections.map(({ text, at }) => (
          <li key={at}>
            <a href={`#${idOf(at)}`}>{text}</a>
          </li>
        ))}
      </ul>
    </nav>
  );
  const parts = blocks.map((block, at) => [at === sections[0]?.at && list, renderBlock(block, pictures, idOf(at))]);
  return renderPage({ title, body: <Shell>{parts}</Shell> });
}
