import { EventEmitter } from 'node:events';
import type { WebSocket } from '@fastify/websocket';
import { z } from 'zod';
import { readDesktopAction } from '../../../model/actions.js';
import { type PageMessage, REPLACED, type View } from '../../../web/play/protocol.js';
import { Pictures } from './pictures.js';

const POLICY_VIOLATION = 1008;

const ACTION = z
  .string()
  .regex(/^[\w -]{1,40}$/)
  .refine((text) => readDesktopAction(text) !== undefined);
const MESSAGE: z.ZodType<PageMessage> = z.union([
  z.object({ type: z.literal('act'), actions: z.array(ACTION).max(100) }),
  z.object({ type: z.enum(['start', 'turn', 'give-up', 'next', 'seen']) }),
]);

function readMessage(text: string): PageMessage | undefined {
  try {
    return MESSAGE.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** `left` is for a tab that was closed or replaced, and `closed` only for the first of those. */
type Events = { act: [actions: string[]] } & Record<'start' | 'turn' | 'give-up' | 'next' | 'left' | 'closed', []>;

/** Whichever browser tab was opened last. It outlasts each of them, and shows a new one all that the last had. */
export class Tab extends EventEmitter<Events> {
  readonly pictures = new Pictures();
  private socket: WebSocket | undefined;
  private view: View | undefined;

  get stage(): View['stage'] | undefined {
    return this.view?.stage;
  }

  /** Turns to another game of the run. */
  begin(run: View['run'], at: number): void {
    this.pictures.clear();
    this.view = { run, at, stage: 'loading', brief: null };
    this.update({});
  }

  update(change: Partial<View>): void {
    this.view &&= { ...this.view, ...change };
    if (this.view) this.socket?.send(JSON.stringify(this.view));
  }

  take(socket: WebSocket): void {
    this.socket?.close(REPLACED);
    this.drop();
    this.socket = socket;
    socket.on('message', (data) => {
      if (socket === this.socket) this.hear(readMessage(data.toString()));
    });
    socket.on('close', () => {
      if (socket !== this.socket) return;
      this.drop();
      this.emit('closed');
    });
    this.update({});
    this.pictures.sendTo((message) => socket.send(message));
  }

  private drop(): void {
    this.socket = undefined;
    this.pictures.sendTo(undefined);
    this.emit('left');
  }

  private hear(message: PageMessage | undefined): void {
    if (!message) this.socket?.close(POLICY_VIOLATION, 'That is no message of the play page.');
    else if (message.type === 'seen') this.pictures.seen();
    else if (message.type === 'act') this.emit('act', message.actions);
    else this.emit(message.type);
  }
}
