import type { Sheet } from '../model/generated/sheet.js';
import { plainText } from './text.js';

export function sheetTable(sheet: Sheet): string {
  const lines = [
    ...sheet.episodes.map(
      ({ id, verdict, score, problems }) =>
        `${id}  ${verdict}  ${score ?? '-'}  ${problems.map(({ message }) => message).join(' ')}`,
    ),
    ...sheet.problems.map(({ message }) => message),
    `score ${sheet.score ?? 'none'} of ${sheet.outOf}`,
  ];
  return `${lines.map(plainText).join('\n')}\n`;
}
