import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';

const OWNED = 'tickproof owns this process';

/** For the command line. V8's flags hold for a whole process, so the library leaves them to its caller. */
export function ownProcess(): void {
  setEnvironmentData(OWNED, true);
}

/** After any change of flags V8 refuses all the compiled code that was kept, Node's own too. So call it late. */
export async function tuneV8(flag: string): Promise<void> {
  if (getEnvironmentData(OWNED)) (await import('node:v8')).setFlagsFromString(flag);
}
