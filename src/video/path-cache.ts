import type { Files } from '../model/files.js';

interface Loan {
  path: Promise<string>;
  users: number;
  giveBack(): Promise<void>;
}

export interface PathCache {
  /** Lends several files at once, as paths by name. */
  withPaths<T>(names: readonly string[], use: (pathOf: (name: string) => string) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

/** A file in a zip is unpacked each time that it is lent, so the last few stay on loan for their next use. */
const KEPT = 2;

export function openPathCache(files: Files): PathCache {
  const paths = new Map<string, Loan>();

  function borrow(name: string): Loan {
    const loan = paths.get(name) ?? openLoan(files, name);
    loan.users++;
    paths.delete(name);
    paths.set(name, loan);
    return loan;
  }

  async function giveBackIdle(kept: number): Promise<void> {
    const idle = [...paths].filter(([, loan]) => loan.users === 0);
    const oldest = idle.slice(0, Math.max(0, idle.length - kept));
    for (const [name] of oldest) paths.delete(name);
    await Promise.all(oldest.map(([, loan]) => loan.giveBack()));
  }

  return {
    async withPaths(names, use) {
      const borrowed = [...new Set(names)].map((name) => ({ name, loan: borrow(name) }));
      try {
        const paths = new Map(
          await Promise.all(borrowed.map(async ({ name, loan }) => [name, await loan.path] as const)),
        );
        return await use((name) => paths.get(name) ?? '');
      } finally {
        for (const { loan } of borrowed) loan.users--;
        await giveBackIdle(KEPT);
      }
    },
    close: () => giveBackIdle(0),
  };
}

function openLoan(files: Files, name: string): Loan {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  let over: Promise<void>;
  const path = new Promise<string>((resolve, reject) => {
    const hold = (lent: string) => {
      resolve(lent);
      return released;
    };
    over = files.withPath(name, hold).catch(reject);
  });
  const giveBack = () => {
    release();
    return over;
  };
  return { path, users: 0, giveBack };
}
