import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Worker as Thread } from 'node:worker_threads';
import type { Worker } from 'tesseract.js';
import { UnscoredError } from '../../model/errors.js';
import { tuneV8 } from '../../system/v8.js';
import { after } from '../../system/within.js';

/** How long a thread waits for its next user. To start one costs several times as much as to reset one. */
const IDLE_MS = 5000;

let idle: { worker: Worker; timer: NodeJS.Timeout } | undefined;

const threadOf = (worker: Worker) => (worker as Worker & { worker: Thread }).worker;

/** A worker that has read nothing, since Tesseract adapts to what it has read. */
export async function takeWorker(): Promise<Worker> {
  const used = idle;
  idle = undefined;
  if (used) {
    clearTimeout(used.timer);
    threadOf(used.worker).ref();
  }
  const worker = used?.worker ?? (await startWorker());
  const { PSM } = (await import('tesseract.js')).default;
  const settings = { user_defined_dpi: '300', tessedit_do_invert: '0', debug_file: '/dev/null' };
  try {
    // This ends the engine and makes another. Only the thread and its compiled code are kept.
    if (used) await worker.reinitialize('eng');
    await worker.setParameters({ tessedit_pageseg_mode: PSM.SINGLE_BLOCK, ...settings });
    return worker;
  } catch {
    await worker.terminate();
    return failed();
  }
}

/** Keeps a worker that is sound and has no work left, for a while. It does not keep the process alive. */
export function putBack(worker: Worker): void {
  const end = () => {
    if (idle?.worker === worker) idle = undefined;
    void worker.terminate();
  };
  threadOf(worker).unref();
  if (idle) end();
  else idle = { worker, timer: after(IDLE_MS, end).unref() };
}

async function startWorker(): Promise<Worker> {
  const { createWorker, OEM } = (await import('tesseract.js')).default;
  const data = dirname(createRequire(import.meta.url).resolve('@tesseract.js-data/eng'));
  // Without these two it would download its data, and leave a copy in the working directory.
  const local = { langPath: join(data, '4.0.0_best_int'), cacheMethod: 'none' };
  // Left to itself, V8 spends longer on optimising Tesseract's WebAssembly than an episode spends on running it.
  await tuneV8('--wasm-tiering-budget=200000000');
  // A failure to load the data reaches only the error handler, and leaves the promise open.
  return new Promise<Worker>((resolve, reject) => {
    createWorker('eng', OEM.LSTM_ONLY, { ...local, errorHandler: reject }).then(resolve, reject);
  }).catch(failed);
}

export function failed(): never {
  throw new UnscoredError('verifier-fault', 'tesseract.js failed.', {
    hint: 'Install tickproof again, with its dependencies.',
  });
}
