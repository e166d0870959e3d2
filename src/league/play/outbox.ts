import type { MessagePort } from 'node:worker_threads';
import { FRAMES, type LogName } from '../../formats/native/layout.js';
import type { Frame } from '../../model/engine.js';
import type { Lines } from '../../record/journal.js';
import { pictureWriter } from '../../record/league/pictures.js';
import type { LeagueMessage, PictureHead } from '../../record/league/protocol.js';
import type { Briefing } from '../../record/session.js';

/** What a clock's thread tells the server's. `link` is the connection for which a message was made. */
export type FromClock =
  { briefing: Briefing; hasEnded: boolean } | { lines: Lines } | { send: Uint8Array | string; link: number };

/** Digests of frames can be made again from the inputs, so they only say how far a clock had come. */
const FRAMES_WAIT_MS = 250;

/** Passes on an episode's lines and messages, and holds each message back until the inputs before it are stored. */
export class Outbox {
  private held: Lines = {};
  private postedAt = performance.now();
  /** One for each entry that is on its way to the database. */
  private readonly unstored: (() => void)[] = [];
  private inputsStored = Promise.resolve();
  private link = 0;
  private writePicture = pictureWriter(false);

  constructor(private readonly port: MessagePort) {}

  connect(link: number, onlyChanges: boolean): void {
    this.link = link;
    this.writePicture = pictureWriter(onlyChanges);
  }

  emit(lines: Lines): void {
    const grown = (Object.entries(lines) as [LogName, string][]).filter(([, text]) => text !== '');
    for (const [log, text] of grown) this.held[log] = (this.held[log] ?? '') + text;
    if (grown.some(([log]) => log !== FRAMES)) this.inputsStored = this.flush();
    else if (grown.length > 0 && performance.now() - this.postedAt > FRAMES_WAIT_MS) void this.flush();
  }

  flush(): Promise<void> {
    this.port.postMessage({ lines: this.held } satisfies FromClock);
    this.held = {};
    this.postedAt = performance.now();
    return new Promise((resolve) => this.unstored.push(resolve));
  }

  /** The oldest entry that was on its way has been stored. */
  acknowledge(): void {
    this.unstored.shift()?.();
  }

  stored(): Promise<void> {
    return this.inputsStored;
  }

  say(message: LeagueMessage): Promise<void> {
    return this.send(JSON.stringify(message));
  }

  show(head: Omit<PictureHead, 'type'>, frame: Frame): Promise<void> {
    return this.send(this.writePicture({ type: 'picture', ...head }, frame));
  }

  private async send(send: Uint8Array<ArrayBuffer> | string): Promise<void> {
    const { link } = this;
    // A referee shows a watcher its picture just before it gives up the lines behind it.
    await Promise.resolve();
    await this.inputsStored;
    this.port.postMessage({ send, link } satisfies FromClock, typeof send === 'string' ? [] : [send.buffer]);
  }
}
