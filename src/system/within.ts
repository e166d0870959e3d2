const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** `setTimeout` for any delay. Node's own fires at once for one that is too long for it. */
export function after(milliseconds: number, work: () => void): NodeJS.Timeout {
  return setTimeout(work, Math.min(Math.max(Math.ceil(milliseconds), 1), LONGEST_TIMER_MS));
}

/** The result of `work`, or undefined if the time passes first. */
export function within<T>(milliseconds: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    // A thread that was held up runs its timers first, and has yet to hear what came meanwhile.
    const timer = after(milliseconds, () => setImmediate(resolve, undefined));
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** A promise, with the functions that settle it. */
export function deferred<T = void>() {
  let resolve!: (value: T) => void;
  let reject!: (error: unknown) => void;
  const promise = new Promise<T>((settle, fail) => {
    resolve = settle;
    reject = fail;
  });
  return { promise, resolve, reject };
}
