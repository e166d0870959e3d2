import { RunWriter } from '../../formats/native/write/run-writer.js';
import type { SigningKey } from '../../sign/seal.js';
import type { AttemptPlan } from './plan.js';

/** Seals an attempt's run as it was before any episode. */
export async function writeEmptyRun(folder: string, { run }: AttemptPlan, key: SigningKey): Promise<void> {
  await RunWriter.create(folder, run, key);
}
