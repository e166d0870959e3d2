import { isDeepStrictEqual } from 'node:util';
import { clip } from '../../model/wording.js';

/** A field in which two records differ, with all three parts ready for a message. */
export interface Difference {
  field: string;
  stated: string;
  due: string;
}

/** The first of `fields` to differ. By default, those are all the fields that either record has. */
export function differingField(
  stated: object,
  due: object,
  fields = Object.keys({ ...due, ...stated }),
): Difference | undefined {
  const field = fields.find((each) => !isDeepStrictEqual(Reflect.get(stated, each), Reflect.get(due, each)));
  if (field === undefined) return undefined;
  return { field: shown(field), stated: shown(Reflect.get(stated, field)), due: shown(Reflect.get(due, field)) };
}

/** A value from the evidence, short enough for a message. */
export function shown(value: unknown): string {
  const text = JSON.stringify(value) ?? 'nothing';
  return clip(text, 120);
}
