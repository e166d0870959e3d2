import { isDeepStrictEqual } from 'node:util';
import { distinct } from '../model/collections.js';
import type { Secret } from '../model/generated/sheet.js';
import { aliasesOf, type Rubric } from '../model/rubric.js';
import type { Run } from '../model/run.js';

/**
 * The games that the rubric or the run holds out, under the rubric's alias where both do. Undefined where there is
 * nothing to hide, which cannot be said of a sealed run that has lost the file that would tell.
 */
export function secretsOf(rubric: Rubric | null, run: Run): Secret[] | undefined {
  const named = [...Object.entries(run.heldOut ?? {}), ...Object.entries(aliasesOf(rubric) ?? {})];
  const secrets = distinct(named, ([game]) => game).map(([game, alias]) => ({ game, alias }));
  return secrets.length > 0 || (run.isSealed && run.rubric === null) ? secrets : undefined;
}

/** A rubric's digest is public, so naming it proves nothing. Only its holder knows its salt and its held-out games. */
export function wasRecordedUnder(rubric: Rubric, run: Run): boolean {
  return (
    run.rubric?.digest === rubric.digest &&
    run.salt === rubric.salt &&
    isDeepStrictEqual({ ...run.heldOut }, { ...aliasesOf(rubric) })
  );
}
