import { useEffect, useRef, useState } from 'preact/hooks';
import { call, refusalOf } from './call.js';
import type { Answer, Calls, Given, Refusal } from './protocol.js';

export interface Asked<Name extends keyof Calls> {
  /** The last that came, and what was asked for it. */
  answer?: Answer<Name>;
  given?: Given<Name>;
  refusal?: Refusal;
  /** It is the answer to what is being asked now. */
  isCurrent: boolean;
}

/**
 * Keeps up with a question that changes faster than it can be answered: one call is out at a time, and the next asks
 * only the latest. Null asks nothing. `restMs` is how long the question must stay the same first. With
 * `abandons`, a call that is out is ended as soon as the question changes.
 */
export function useAnswer<Name extends keyof Calls>(
  name: Name,
  given: Given<Name> | null,
  { restMs = 0, ask = call, abandons = false } = {},
): Asked<Name> {
  const key = JSON.stringify(given);
  const [last, setLast] = useState<Omit<Asked<Name>, 'isCurrent'> & { key?: string }>({});
  const isOut = useRef(false);
  useEffect(() => {
    const asked: Given<Name> | null = JSON.parse(key);
    if (asked === null || last.key === key) return;
    const unwanted = new AbortController();
    const timer = setTimeout(async () => {
      if (isOut.current) return;
      isOut.current = true;
      const outcome = await ask(name, asked, unwanted.signal).then(
        (answer) => ({ answer }),
        (error: unknown) => ({ refusal: refusalOf(error) }),
      );
      isOut.current = false;
      // Either way `last` is new, which has the latest question asked.
      setLast(unwanted.signal.aborted ? { ...last } : { ...outcome, given: asked, key });
    }, restMs);
    return () => {
      clearTimeout(timer);
      if (abandons) unwanted.abort();
    };
  }, [name, key, last, restMs, ask, abandons]);
  return given === null ? { isCurrent: false } : { ...last, isCurrent: last.key === key };
}
