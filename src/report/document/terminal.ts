import { plainText } from '../../model/wording.js';
import type { Tone } from '../../web/ui/tones.js';
import type { Block, Cell, Column } from './blocks.js';
import widthOf from './width.js';

export interface TerminalStyle {
  colour: boolean;
  /** Prose is broken at this many columns. */
  width: number;
}

const CODES: Record<Tone | 'bold', string> = { good: '32', bad: '31', warn: '33', muted: '2', bold: '1' };

function wrap(text: string, width: number, indent: string): string {
  const lines = [''];
  for (const word of text.split(' ')) {
    const line = lines.at(-1) ?? '';
    if (line !== '' && indent.length + line.length + 1 + word.length > width) lines.push(word);
    else lines[lines.length - 1] = line === '' ? word : `${line} ${word}`;
  }
  return lines.join(`\n${indent}`);
}

export function toTerminal(
  blocks: readonly Block[],
  style: TerminalStyle = { colour: false, width: Number.POSITIVE_INFINITY },
): string {
  const paint = (text: string, look?: Tone | 'bold') =>
    style.colour && look ? `\x1b[${CODES[look]}m${text}\x1b[0m` : text;
  const prose = (text: string, indent = '') => wrap(plainText(text), style.width, indent);

  function tableLines(columns: Column[], body: Cell[][]): string[] {
    const head = columns.map(({ name }): Cell => ({ text: name, tone: 'muted' }));
    const rows = [head, ...body].map((row) => row.map(({ text, tone }) => ({ text: plainText(text), tone })));
    const widths = columns.map((_, at) => rows.reduce((most, row) => Math.max(most, widthOf(row[at]?.text ?? '')), 0));
    const cell = ({ text, tone }: Cell, at: number) => {
      const padding = ' '.repeat((widths[at] ?? 0) - widthOf(text));
      return columns[at]?.numeric ? padding + paint(text, tone) : paint(text, tone) + padding;
    };
    return rows.map((row) => row.map(cell).join('  ').trimEnd());
  }

  function renderBlock(block: Block): string[] {
    switch (block.kind) {
      case 'heading':
        return [paint(prose(block.text), 'bold')];
      case 'lead':
        return [paint(paint(prose(block.text), block.tone), 'bold')];
      case 'text':
        return [prose(block.text)];
      case 'list':
        return block.items.map((item) => `- ${prose(item, '  ')}`);
      case 'facts': {
        const indent = ' '.repeat(Math.max(...block.rows.map(([label]) => label.length)) + 2);
        return block.rows.map(([label, value]) => paint(label.padEnd(indent.length), 'muted') + prose(value, indent));
      }
      case 'table':
        return tableLines(block.columns, block.rows);
      case 'chart':
        return [];
    }
  }

  const shown = blocks.filter(({ kind }) => kind !== 'chart');
  const gapAfter = (block: Block, at: number) =>
    at === shown.length - 1 || (block.kind === 'heading' && block.level > 1) ? '\n' : '\n\n';
  return shown.map((block, at) => renderBlock(block).join('\n') + gapAfter(block, at)).join('');
}
