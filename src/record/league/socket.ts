import { text } from 'node:stream/consumers';
import { messageOf } from '../../model/errors.js';
import { authorization, type LeagueLink, refusalOf, unreachable } from './client.js';
import { CLOSE, type LeagueMessage, PING_MS, type PlayerMessage } from './protocol.js';

export interface EpisodeSocket {
  send(message: PlayerMessage): void;
  close(): void;
}

export interface Closed {
  code: number;
  reason: string;
}

interface Listeners {
  onMessage(message: LeagueMessage, socket: EpisodeSocket): void;
  onPicture(message: Buffer): void;
  /** Only once the league has said something. */
  onClose(closed: Closed): void;
}

const DEAD_MS = 3 * PING_MS;

/** Opens one connection to an episode, and settles at the league's first message. @throws UsageError */
export async function openSocket(link: LeagueLink, path: string, listeners: Listeners): Promise<void> {
  const { WebSocket } = await import('ws');
  const headers = { authorization: authorization(link, 'GET', path) };
  const socket = new WebSocket(new URL(path.slice(1), link.url), { headers, perMessageDeflate: false });
  const own: EpisodeSocket = {
    send: (message) => socket.send(JSON.stringify(message)),
    close: () => socket.close(CLOSE.done),
  };
  const silence = setTimeout(() => socket.terminate(), DEAD_MS);
  let hasSpoken = false;
  let trouble: string | undefined;

  return new Promise((resolve, reject) => {
    socket.on('ping', () => silence.refresh());
    socket.on('message', (data: Buffer, isBinary) => {
      silence.refresh();
      hasSpoken = true;
      try {
        if (isBinary) listeners.onPicture(data);
        else listeners.onMessage(JSON.parse(data.toString()), own);
      } catch (error) {
        trouble = `What it sent cannot be used: ${messageOf(error)}`;
        socket.terminate();
      }
      resolve();
    });
    socket.on('unexpected-response', async (_, response) => {
      reject(refusalOf(response.statusCode ?? 500, await text(response).catch(() => '')));
      socket.terminate();
    });
    socket.on('error', (error) => reject(unreachable(link.url, error)));
    socket.on('close', (code, reason) => {
      clearTimeout(silence);
      if (!hasSpoken) return reject(unreachable(link.url, new Error('it could not open the episode')));
      listeners.onClose(trouble ? { code: CLOSE.refused, reason: trouble } : { code, reason: reason.toString() });
    });
  });
}
