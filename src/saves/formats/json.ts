import { type Json, parseJsonText } from '../../model/json.js';
import { checkMarks, SaveDamage } from '../damage.js';
import type { SaveFile } from './format.js';

export function parse(file: SaveFile): Json {
  const text = file.text();
  checkMarks(text, ',[{');
  try {
    return parseJsonText(text, (_): _ is Json => true, 'it');
  } catch (error) {
    // Python writes these, as for a best time that has not been set.
    const word = /[:,[] ?(NaN|-?Infinity)\s*[,\]}]/.exec(text)?.[1];
    throw word ? new SaveDamage(`it has ${word}, which is not JSON. The format "yaml" reads such a file`) : error;
  }
}
