import { type Json, parseJsonText } from '../../model/json.js';
import { checkMarks } from '../damage.js';
import type { SaveFile } from './format.js';

export function parse(file: SaveFile): Json {
  const text = file.text();
  checkMarks(text, ',[{');
  return parseJsonText(text, (_): _ is Json => true, 'it');
}
