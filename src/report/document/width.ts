import { createRequire } from 'node:module';

/** How many columns of a terminal the text takes. Loading string-width is slow, so it is kept for text that needs it. */
export default function widthOf(text: string): number {
  if (/^[ -~\u2013]*$/.test(text)) return text.length;
  const stringWidth: typeof import('string-width') = createRequire(import.meta.url)('string-width');
  return stringWidth.default(text);
}
