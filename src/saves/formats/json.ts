import { decodeText, type Json, parseJson } from '../../model/json.js';
import { checkMarks } from '../damage.js';

export function parse(bytes: Buffer): Json {
  const text = decodeText(bytes, 'it');
  checkMarks(text, ',[{');
  return parseJson(text, (_): _ is Json => true, 'it');
}
