import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';
import { built } from './built.js';

const OWNED = 'tickproof owns this process';

/** For the command line. V8's flags hold for a whole process, so the library leaves them to its caller. */
export function ownProcess(): void {
  setEnvironmentData(OWNED, true);
}

/** After a lasting change of flags V8 refuses all the compiled code that was kept, Node's own too. So call it late. */
export async function tuneV8(flag: string): Promise<void> {
  if (getEnvironmentData(OWNED)) (await import('node:v8')).setFlagsFromString(flag);
}

/**
 * V8 optimises a function after about a thousand calls. A short command ends soon after that, and would spend a third of
 * its CPU time on code that it hardly runs. These are for Node 20's V8: later ones do not have the flag.
 */
const PATIENT = { flags: '--interrupt-budget=1000000', usual: '--interrupt-budget=67584' };
const PATIENT_MS = 1000;

/** For the command line: at first, V8 optimises only what is very hot. */
export function delayOptimising(): void {
  if (!process.versions.v8.startsWith('11.3.')) return;
  built.changeFlags(PATIENT);
  setTimeout(optimiseAsUsual, PATIENT_MS).unref();
}

/** A new thread needs the usual flags, to start from compiled code. */
export function optimiseAsUsual(): void {
  built.changeFlags();
}
