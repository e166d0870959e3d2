import type { WebSocket } from 'ws';
import { CLOSE, type LeagueMessage, PING_MS, type PlayerMessage, SOCKET_LIMITS } from '../../record/league/protocol.js';
import { PLAYER_MESSAGE } from './schemas.js';

/** A client that has left this much unread is cut off. */
const UNREAD_BYTES = 8 * 1024 * 1024;
/** A limit on a rate holds over this long, so that a burst after a stall of the network passes. */
const WINDOW_SECONDS = 2;
const GOODBYE_MS = 1000;
/** A backlog is read at this pace, which is over the limit. So most of a flood is refused before it has been read. */
const [MESSAGES_AT_ONCE, BACKLOG_PAUSE_MS] = [32, 10];

/** What the connections to one episode have sent lately. They share it, or connecting again would lift the limits. */
export class Allowance {
  private since = 0;
  private bytes = 0;
  private messages = 0;

  get isSpent(): boolean {
    const now = performance.now();
    if (now - this.since > WINDOW_SECONDS * 1000) [this.since, this.bytes, this.messages] = [now, 0, 0];
    const { messagesPerSecond, bytesPerSecond } = SOCKET_LIMITS;
    return this.messages >= messagesPerSecond * WINDOW_SECONDS || this.bytes >= bytesPerSecond * WINDOW_SECONDS;
  }

  /** False where there was none left. */
  spend(bytes: number): boolean {
    if (this.isSpent) return false;
    this.messages++;
    this.bytes += bytes;
    return true;
  }
}

/** One connection of a player. It passes on only whole, well-formed messages that are within the limits. */
export class Link {
  private static count = 0;
  readonly number = ++Link.count;
  /** Whether it has sent `start`. */
  isStarted = false;
  isOpen = true;
  onMessage: (message: PlayerMessage) => void = () => this.refuse('Wait for "ready".');
  onClose: () => void = () => {};
  /** Messages that wait for their turn, and null for the connection's end. */
  private readonly unread: (Buffer | null)[] = [];
  private readonly pings: NodeJS.Timeout;

  constructor(
    private readonly socket: WebSocket,
    private readonly allowance = new Allowance(),
  ) {
    this.pings = setInterval(() => socket.ping(), PING_MS).unref();
    socket.on('message', (data: Buffer) => this.spend(data) && this.queue(data));
    socket.on('ping', (data) => this.spend(data)).on('pong', (data) => this.spend(data));
    socket.on('close', () => this.queue(null));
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

  private spend({ length }: Buffer): boolean {
    if (this.isOpen && !this.allowance.spend(length)) this.refuse('It sent too much in a second.');
    return this.isOpen;
  }

  private queue(data: Buffer | null): void {
    if (this.unread.push(data) === 1) setImmediate(() => this.readSome());
  }

  private readSome(): void {
    for (const data of this.unread.splice(0, MESSAGES_AT_ONCE)) {
      if (!data) this.end();
      else if (this.isOpen) this.hear(data);
    }
    if (this.isOpen && this.unread.length > 0) setTimeout(() => this.readSome(), BACKLOG_PAUSE_MS);
  }

  private hear(data: Buffer): void {
    let message: PlayerMessage;
    try {
      message = PLAYER_MESSAGE.parse(JSON.parse(data.toString()));
    } catch {
      return void this.refuse('That is no message of the protocol.');
    }
    this.onMessage(message);
  }
}
