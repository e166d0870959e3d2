// One Tesseract for all the readers in a thread. Its LSTM engine learns nothing from a page, so they cannot affect one another.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Worker as Thread } from 'node:worker_threads';
import pLimit from 'p-limit';
import type { Page, Worker } from 'tesseract.js';
import { UnscoredError } from '../../model/errors.js';
import { tuneV8 } from '../../system/v8.js';
import { after } from '../../system/within.js';

/** How long it waits for its next reader. To start it costs as much as fifteen pages do. */
const IDLE_MS = 5000;

const inTurn = pLimit(1);
let worker: (Worker & { worker: Thread }) | undefined;
let readers = 0;
let idle: NodeJS.Timeout | undefined;

/** Keeps the worker from being ended, once it has been started. The result lets go of it. */
export function holdWorker(): () => void {
  readers++;
  clearTimeout(idle);
  let isHeld = true;
  return () => {
    if (isHeld && --readers === 0) idle = after(IDLE_MS, () => void inTurn(endWorker)).unref();
    isHeld = false;
  };
}

/** Starts the worker now, so that the first page need not wait for it. A failure is thrown at that page. */
export function prepareWorker(): void {
  withWorker(async () => {}).catch(() => {});
}

/** `blocks` asks for each word, with its confidence. */
export function recognize(picture: Buffer, blocks: boolean): Promise<Page> {
  return withWorker(async (tesseract) => (await tesseract.recognize(picture, {}, { blocks })).data);
}

/** It keeps the process alive only while it works. */
function withWorker<T>(use: (tesseract: Worker) => Promise<T>): Promise<T> {
  return inTurn(async () => {
    try {
      if (worker) worker.worker.ref();
      else await startWorker();
      return await use(worker as Worker);
    } catch {
      await endWorker();
      throw new UnscoredError('verifier-fault', 'tesseract.js failed.', {
        hint: 'Install tickproof again, with its dependencies.',
      });
    } finally {
      worker?.worker.unref();
    }
  });
}

async function endWorker(): Promise<void> {
  await worker?.terminate();
  worker = undefined;
}

async function startWorker(): Promise<void> {
  const { createWorker, OEM, PSM } = (await import('tesseract.js')).default;
  const data = dirname(createRequire(import.meta.url).resolve('@tesseract.js-data/eng'));
  // Without these two it would download its data, and leave a copy in the working directory.
  const local = { langPath: join(data, '4.0.0_best_int'), cacheMethod: 'none' };
  // Left to itself, V8 spends longer on optimising Tesseract's WebAssembly than an episode spends on running it.
  await tuneV8('--wasm-tiering-budget=200000000');
  // A failure to load the data reaches only the error handler, and leaves the promise open and the thread running.
  // Node announces each new thread in a tick of its own, and Tesseract's comes straight after this one.
  let thread: Thread | undefined;
  process.nextTick(() => process.once('worker', (made) => (thread = made)));
  const started = await new Promise<Worker>((resolve, reject) => {
    createWorker('eng', OEM.LSTM_ONLY, { ...local, errorHandler: reject }).then(resolve, reject);
  }).catch(async (error: unknown) => {
    await thread?.terminate();
    throw error;
  });
  worker = started as typeof worker;
  const settings = { user_defined_dpi: '300', tessedit_do_invert: '0', debug_file: '/dev/null' };
  await started.setParameters({ tessedit_pageseg_mode: PSM.SINGLE_BLOCK, ...settings });
}
