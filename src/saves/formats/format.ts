import type { SaveFileKind } from '../../model/generated/rubric-saves.js';
import type { Json } from '../../model/json.js';

/** What a rubric says of how to read a file. */
export type Reading = Pick<SaveFileKind, 'format' | 'encoding' | 'pattern'>;

/** One unpacked file of a save. */
export interface SaveFile extends Reading {
  bytes: Buffer;
  /** In its `encoding`. @throws SaveDamage for bytes that are not such text, or are more than `limitBytes`. */
  text(limitBytes?: number): string;
  /** The file beside it that its format's `companion` names, where there is one. */
  companion?: Buffer;
}

export interface SaveFormat {
  /** `parse` gives a file's values, and throws SaveDamage where it cannot. */
  load(): Promise<{ parse(file: SaveFile): Json | Promise<Json> }>;
  isBinary?: boolean;
  mayBeEmpty?: boolean;
  /** Every element under the root is in a list, so a path that names two in a row is a mistake. */
  listsElements?: boolean;
  /** Added to a file's name, it names another file that may hold some of its values. */
  companion?: string;
}
