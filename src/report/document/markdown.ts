import { markdownText } from '../text.js';
import type { Block, Cell } from './blocks.js';

function renderCell({ text, picture }: Cell): string {
  const url = picture?.split('/').map((part) => encodeURIComponent(part).replaceAll('(', '%28').replaceAll(')', '%29'));
  return url ? `![${markdownText(text)}](${url.join('/')})` : markdownText(text);
}

const row = (cells: string[]) => `| ${cells.join(' | ')} |`;

function renderBlock(block: Block): string[] {
  switch (block.kind) {
    case 'heading':
      return [`${'#'.repeat(block.level)} ${markdownText(block.text)}`];
    case 'lead':
      return [`**${markdownText(block.text)}**`];
    case 'text':
      return [markdownText(block.text)];
    case 'list':
      return block.items.map((item) => `- ${markdownText(item)}`);
    case 'facts':
      return block.rows.map(([label, value]) => `- **${label}:** ${markdownText(value)}`);
    case 'table':
      return [
        row(block.columns.map(({ name }) => markdownText(name))),
        row(block.columns.map(({ numeric }) => (numeric ? '---:' : '---'))),
        ...block.rows.map((cells) => row(cells.map(renderCell))),
      ];
    case 'chart':
      return [];
  }
}

export function toMarkdown(blocks: readonly Block[]): string {
  const parts = blocks.map((block) => renderBlock(block).join('\n')).filter((part) => part !== '');
  return `${parts.join('\n\n')}\n`;
}
