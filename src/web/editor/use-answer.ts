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
 * only the latest. Null asks nothing. `restMs` is how long the question must stay the same first.
 */
export function useAnswer<Name extends keyof Calls>(
  name: Name,
  given: Given<Name> | null,
  { restMs = 0, ask = call } = {},
): Asked<Name> {
  const key = JSON.stringify(given);
  const [last, setLast] = useState<Omit<Asked<Name>, 'isCurrent'> & { key?: string }>({});
  const isOut = useRef(false);
  useEffect(() => {
    const asked: Given<Name> | null = JSON.parse(key);
    if (asked === null || last.key === key) return;
    const timer = setTimeout(async () => {
      if (isOut.current) return;
      isOut.current = true;
      const outcome = await ask(name, asked).then(
        (answer) => ({ answer }),
        (error: unknown) => ({ refusal: refusalOf(error) }),
      );
      isOut.current = false;
      setLast({ ...outcome, given: asked, key });
    }, restMs);
    return () => clearTimeout(timer);
  }, [name, key, last, restMs, ask]);
  return given === null ? { isCurrent: false } : { ...last, isCurrent: last.key === key };
}
