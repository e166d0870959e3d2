import { gunzipSync } from 'node:zlib';
import { errnoOf, ProblemError } from '../model/errors.js';
import type { SaveFileKind } from '../model/generated/rubric-saves.js';
import { decodeText, type Json, parseJson } from '../model/json.js';
import { describeBytes, LIMITS } from '../model/limits.js';
import { checkMarks, Damage } from './damage.js';
import { parseNbt } from './nbt.js';

/** A file of any format may be gzipped. @throws Damage */
export function unpack(bytes: Buffer): Buffer {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: LIMITS.saveBytes });
  } catch (error) {
    if (errnoOf(error) !== 'ERR_BUFFER_TOO_LARGE') throw new Damage('its gzip data is damaged or cut short');
    throw new Damage(`it unpacks to more than the limit of ${describeBytes(LIMITS.saveBytes)}`);
  }
}

/** An unpacked save file as plain values. @throws Damage */
export async function parseSave(format: SaveFileKind['format'], bytes: Buffer): Promise<Json> {
  if (bytes.length === 0 && format !== 'ini') throw new Damage('it is empty');
  if (format === 'nbt') return parseNbt(bytes);
  try {
    const text = decodeText(bytes, 'it');
    if (format === 'xml') return (await import('./xml.js')).parseXml(text);
    if (format === 'ini') return (await import('./ini.js')).parseIni(text);
    checkMarks(text, ',[{');
    return parseJson(text, (_): _ is Json => true, 'it');
  } catch (error) {
    throw error instanceof ProblemError ? new Damage(error.message.slice(0, -1)) : error;
  }
}
