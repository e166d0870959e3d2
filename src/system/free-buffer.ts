import { MessageChannel, type MessagePort } from 'node:worker_threads';

let nowhere: MessagePort | undefined;

/**
 * Gives back a buffer's memory now, where the collector would let tens of megabytes gather. The caller must own all of
 * it, and every view of it is empty afterwards. A small one, which shares Node's pool, is left alone.
 */
export function freeBuffer({ buffer, length }: Uint8Array): void {
  // In later versions of Node the pool's own buffer is a little larger than `poolSize`.
  if (length <= Buffer.poolSize) return;
  if (!nowhere) {
    nowhere = new MessageChannel().port1;
    nowhere.close();
  }
  // Node 20 has no `ArrayBuffer.transfer`. What is sent through a closed port is dropped.
  nowhere.postMessage(null, [buffer as ArrayBuffer]);
}
