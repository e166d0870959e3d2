// What the two halves of a trial say to each other. It works alike between threads and within one.
import { BroadcastChannel } from 'node:worker_threads';
import type { Ending } from '../../../model/generated/episode.js';
import type { PackedError } from '../../../system/packed-error.js';
import type { Evidence } from '../host.js';

/** Each is sent at most once. */
interface Messages {
  /** From the half that plays. */
  start: true;
  stop: true;
  /** From the half that seals. `interrupted` is a game that ended by itself, or a recording that failed. */
  started: true | PackedError;
  interrupted: Ending | PackedError;
  stopped: Evidence | PackedError;
}

export type Channel = ReturnType<typeof openChannel>;

export function openChannel(name: string) {
  const channel = new BroadcastChannel(name);
  const listeners = new Map<string, (value: never) => void>();
  let isOpen = true;
  channel.onmessage = (message) => {
    const [kind, value] = (message as { data: [string, never] }).data;
    listeners.get(kind)?.(value);
  };
  return {
    send<Kind extends keyof Messages>(kind: Kind, value: Messages[Kind]): void {
      if (isOpen) channel.postMessage([kind, value]);
    },
    /** Call it before the message can come. */
    hear: <Kind extends keyof Messages>(kind: Kind) =>
      new Promise<Messages[Kind]>((resolve) => listeners.set(kind, resolve)),
    close(): void {
      if (isOpen) channel.close();
      isOpen = false;
    },
  };
}
