import type { SaveFormat } from './format.js';

/** Each format of save file, by what a rubric gives as `format`. */
export const SAVE_FORMATS: ReadonlyMap<string, SaveFormat> = new Map<string, SaveFormat>([
  ['json', { load: () => import('./json.js') }],
  ['nbt', { load: () => import('./nbt.js'), isBinary: true }],
  ['xml', { load: () => import('./xml.js'), listsElements: true }],
  ['ini', { load: () => import('./ini.js'), mayBeEmpty: true }],
  ['yaml', { load: () => import('./yaml.js') }],
  ['toml', { load: () => import('./toml.js'), mayBeEmpty: true }],
  ['sqlite', { load: () => import('./sqlite.js'), isBinary: true, mayBeEmpty: true, companion: '-wal' }],
  ['sexp', { load: () => import('./sexp.js'), listsElements: true }],
  ['godot', { load: () => import('./godot.js'), mayBeEmpty: true }],
  ['text', { load: () => import('./text.js'), mayBeEmpty: true }],
]);
