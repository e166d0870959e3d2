import { setTimeout as sleep } from 'node:timers/promises';
import type { XConnection } from '../../../system/x11.js';

const POLL_MS = 10;

/**
 * Keeps other clients waiting until `open`. So an agent's first screenshot has the game on it, and one that fails
 * before the gate opens is known to have seen nothing.
 */
export async function closeGate({ client, request, extension }: XConnection) {
  const resources = await extension('res');
  const countClients = async () => (await request<unknown[]>((reply) => resources.QueryClients(reply))).length;
  client.GrabServer();
  const own = await countClients();
  let isOpen = false;
  let holds = 0;

  async function awaitClient(): Promise<void> {
    while ((await countClients()) === own) await sleep(POLL_MS);
  }
  return {
    /** Settles when a client is waiting, and never if the display goes first. */
    knocked: awaitClient().catch(() => new Promise<void>(() => {})),
    isOpen: () => isOpen,
    open(): void {
      isOpen = true;
      client.UngrabServer();
    },
    /** Keeps other clients waiting again during some work. If more follows at once, they get no turn in between. */
    async holdFor(work: () => Promise<void>): Promise<void> {
      if (holds++ === 0) client.GrabServer();
      await work().finally(() => setImmediate(() => --holds === 0 && client.UngrabServer()));
    },
  };
}
