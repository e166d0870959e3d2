import type { Json } from '../../model/json.js';

export interface SaveFormat {
  /** `parse` gives a file's values, and throws SaveDamage where it cannot. */
  load(): Promise<{ parse(bytes: Buffer): Json }>;
  mayBeEmpty?: boolean;
  /** Every element under the root is in a list, so a path that names two in a row is a mistake. */
  listsElements?: boolean;
}

/** Each format of save file, by what a rubric gives as `format`. */
export const SAVE_FORMATS: ReadonlyMap<string, SaveFormat> = new Map<string, SaveFormat>([
  ['json', { load: () => import('./json.js') }],
  ['nbt', { load: () => import('./nbt.js') }],
  ['xml', { load: () => import('./xml.js'), listsElements: true }],
  ['ini', { load: () => import('./ini.js'), mayBeEmpty: true }],
]);
