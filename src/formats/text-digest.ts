import { digestOf } from '../model/digest.js';
import type { Files } from '../model/files.js';
import { LIMITS } from '../model/limits.js';

/** Identifies unsealed text files, whatever their line ends and with or without a byte order mark. */
export function digestOfTexts(files: Files, names: readonly string[]): string {
  const readText = (file: string) =>
    new TextDecoder().decode(files.read(file, LIMITS.logBytes)).replaceAll('\r\n', '\n');
  return digestOf(JSON.stringify(names.map((file) => (files.sizes.has(file) ? digestOf(readText(file)) : null))));
}
