import { gunzipSync } from 'node:zlib';
import { errnoOf, ProblemError } from '../model/errors.js';
import type { Json } from '../model/json.js';
import { describeBytes, LIMITS } from '../model/limits.js';
import { SaveDamage } from './damage.js';
import { SAVE_FORMATS } from './formats/table.js';

/** A file of any format may be gzipped. @throws SaveDamage */
export function unpack(bytes: Buffer): Buffer {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: LIMITS.saveBytes });
  } catch (error) {
    if (errnoOf(error) !== 'ERR_BUFFER_TOO_LARGE') throw new SaveDamage('its gzip data is damaged or cut short');
    throw new SaveDamage(`it unpacks to more than the limit of ${describeBytes(LIMITS.saveBytes)}`);
  }
}

/** An unpacked save file as plain values. @throws SaveDamage */
export async function parseSave(name: string, bytes: Buffer): Promise<Json> {
  const format = SAVE_FORMATS.get(name);
  // A queue's worker takes the rules as they were sent, with no check of its own.
  if (!format) throw new SaveDamage(`its format, ${name}, is not known here`);
  if (bytes.length === 0 && !format.mayBeEmpty) throw new SaveDamage('it is empty');
  try {
    return (await format.load()).parse(bytes);
  } catch (error) {
    throw error instanceof ProblemError ? new SaveDamage(error.describe().slice(0, -1)) : error;
  }
}
