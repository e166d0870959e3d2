import { plainText } from '../model/wording.js';
/** JSON that is safe to print. JSON.stringify leaves some controls as they are, and their escapes are valid JSON. */
export function jsonText(value: unknown, indent = 0): string {
  return `${JSON.stringify(value, null, indent).replace(/[^\n -~]+/g, plainText)}\n`;
}

/** Text that Markdown shows as it is: no emphasis, link, picture, tag, mention, emoji, list or table cell. */
export function markdownText(text: string): string {
  return plainText(text.trim())
    .replace(/[\\`*_[\]|~$#]|^[-+=]|(?<=^\d+)[.)](?= |$)|:(?=\/\/|[a-z_+-][\w+-]*:)|(?<=www)\./gi, '\\$&')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replaceAll('@', '@&#8288;');
}
