import { UsageError } from '../model/errors.js';

export const RUN_ID = /^[0-9a-f]{12,64}$/;

/** The id of a run in a league, from itself or from the address of its page. @throws UsageError */
export function runIdIn(given: string): string {
  const id = /^https?:.*\/runs\/([0-9a-f]+)(\/|$)/.exec(given)?.[1] ?? given;
  if (RUN_ID.test(id)) return id;
  throw new UsageError(`${given} is neither the id of a run in the league nor the address of its page.`, {
    code: 'not-found',
  });
}
