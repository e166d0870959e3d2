import { gunzipSync } from 'node:zlib';
// Node 20's own decoder reads Windows-1252 as Latin-1.
import { TextDecoder } from '@exodus/bytes/encoding.js';
import { errnoOf, ProblemError } from '../model/errors.js';
import type { Json } from '../model/json.js';
import { describeBytes, LIMITS } from '../model/limits.js';
import { SaveDamage, SaveTooLarge } from './damage.js';
import type { Reading } from './formats/format.js';
import { SAVE_FORMATS } from './formats/table.js';
import { recognise } from './recognise.js';

/** A file of any format may be gzipped. @throws SaveDamage */
export function unpack(bytes: Buffer): Buffer {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: LIMITS.saveBytes });
  } catch (error) {
    if (errnoOf(error) !== 'ERR_BUFFER_TOO_LARGE') throw new SaveDamage('its gzip data is damaged or cut short');
    throw new SaveTooLarge(`it unpacks to more than the limit of ${describeBytes(LIMITS.saveBytes)}`);
  }
}

function decode(bytes: Buffer, encoding: string, limitBytes: number): string {
  if (bytes.length > limitBytes) throw new SaveTooLarge(`it is over the limit of ${describeBytes(limitBytes)}`);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new SaveDamage(`it is not ${encoding} text. If it is text, the rubric must give its "encoding"`);
  }
  // Some engines write a string with the NUL that ends it, or pad it to a fixed size.
  const end = text.indexOf('\0');
  if (end < 0) return text;
  if (end > 0 && !/[^\0]/.test(text.slice(end))) return text.slice(0, end);
  throw new SaveDamage(`it has NUL bytes, so it is not ${encoding} text`);
}

/** An unpacked save file as plain values. `companion` is the file beside it that its format asks for. @throws SaveDamage */
export async function parseSave(reading: Reading, bytes: Buffer, companion?: Buffer): Promise<Json> {
  const format = SAVE_FORMATS.get(reading.format);
  // A queue's worker takes the rules as they were sent, with no check of its own.
  if (!format) throw new SaveDamage(`its format, ${reading.format}, is not known here`);
  if (bytes.length === 0 && !format.mayBeEmpty) throw new SaveDamage('it is empty');
  const text = (limitBytes = LIMITS.saveBytes) => decode(bytes, reading.encoding ?? 'UTF-8', limitBytes);
  try {
    return await (await format.load()).parse({ ...reading, bytes, text, companion });
  } catch (error) {
    if (!(error instanceof ProblemError || error instanceof SaveDamage)) throw error;
    if (error instanceof SaveTooLarge) throw error;
    const cause = error instanceof ProblemError ? error.describe().slice(0, -1) : error.message;
    if (error instanceof ProblemError && error.code === 'too-large') throw new SaveTooLarge(cause);
    throw new SaveDamage(recognise(bytes, reading) ?? cause);
  }
}
