import type { WebSocket } from 'ws';
import {
  CLOSE,
  type LeagueMessage,
  PING_MS,
  PLAYER_MESSAGE,
  type PlayerMessage,
  SOCKET_LIMITS,
} from '../../record/league/protocol.js';

/** A client that has left this much unread is cut off. */
const UNREAD_BYTES = 8 * 1024 * 1024;
/** A limit on a rate holds over this long, so that a burst after a stall of the network passes. */
const WINDOW_SECONDS = 2;
const GOODBYE_MS = 1000;

/** One connection of a player. It passes on only whole, well-formed messages that are within the limits. */
export class Link {
  private static count = 0;
  readonly number = ++Link.count;
  /** Whether it has sent `start`. */
  isStarted = false;
  isOpen = true;
  onMessage: (message: PlayerMessage) => void = () => this.refuse('Wait for "ready".');
  onClose: () => void = () => {};
  private window = { since: performance.now(), bytes: 0, messages: 0 };
  private readonly pings: NodeJS.Timeout;

  constructor(private readonly socket: WebSocket) {
    this.pings = setInterval(() => socket.ping(), PING_MS).unref();
    socket.on('message', (data) => this.hear(data as Buffer));
    socket.on('ping', (data) => this.spend(data)).on('pong', (data) => this.spend(data));
    socket.on('close', () => this.end());
  }

  send(data: Uint8Array | string): void {
    if (this.socket.bufferedAmount > UNREAD_BYTES) this.refuse('It is not reading what it asked for.');
    if (this.isOpen) this.socket.send(data);
  }

  say(message: LeagueMessage): void {
    this.send(JSON.stringify(message));
  }

  refuse(reason: string): void {
    this.close(CLOSE.refused, reason);
    this.socket.pause();
  }

  close(code: number, reason = ''): void {
    if (!this.isOpen) return;
    this.socket.close(code, reason);
    setTimeout(() => this.socket.terminate(), GOODBYE_MS).unref();
    this.end();
  }

  private end(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    clearInterval(this.pings);
    this.onClose();
  }

  private spend({ length }: Buffer): void {
    const now = performance.now();
    if (now - this.window.since > WINDOW_SECONDS * 1000) this.window = { since: now, bytes: 0, messages: 0 };
    this.window.bytes += length;
    const isOver =
      ++this.window.messages > SOCKET_LIMITS.messagesPerSecond * WINDOW_SECONDS ||
      this.window.bytes > SOCKET_LIMITS.bytesPerSecond * WINDOW_SECONDS;
    if (isOver) this.refuse('It sent too much in a second.');
  }

  private hear(data: Buffer): void {
    this.spend(data);
    if (!this.isOpen) return;
    let message: PlayerMessage;
    try {
      message = PLAYER_MESSAGE.parse(JSON.parse(data.toString()));
    } catch {
      return void this.refuse('That is no message of the protocol.');
    }
    this.onMessage(message);
  }
}
