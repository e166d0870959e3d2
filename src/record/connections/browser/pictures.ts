import type { Frame } from '../../../model/engine.js';
import { TICK_BYTES } from '../../../web/play/protocol.js';
import { encodePng } from '../../png.js';

/** One may travel while the page paints another. More would only make a slow page show the past. */
const MOST_UNSEEN = 2;

/** Sends a tab the newest picture as fast as it paints them, and drops those that it has no time for. */
export class Pictures {
  private newest: { frame: Frame & { rgb: Buffer }; tick: number } | undefined;
  private send: ((message: Buffer) => void) | undefined;
  private owed: 'nothing' | 'tick' | 'pixels' = 'nothing';
  private unseen = 0;

  /** Starts again with a new tab, or with none. */
  sendTo(send: Pictures['send']): void {
    this.send = send;
    this.unseen = 0;
    this.owed = 'pixels';
    this.flush();
  }

  show(frame: Frame, tick: number): void {
    const same = this.newest?.frame.rgb.equals(frame.rgb) ? this.newest.frame : undefined;
    this.newest = { frame: same ?? { ...frame, rgb: Buffer.from(frame.rgb) }, tick };
    this.owed = same && this.owed !== 'pixels' ? 'tick' : 'pixels';
    this.flush();
  }

  seen(): void {
    this.unseen = Math.max(0, this.unseen - 1);
    this.flush();
  }

  /** Sends a game's last picture, however far behind the tab is. */
  finish(): void {
    this.flush(Number.POSITIVE_INFINITY);
  }

  clear(): void {
    this.newest = undefined;
  }

  private flush(mostUnseen = MOST_UNSEEN): void {
    if (!this.send || !this.newest || this.owed === 'nothing' || this.unseen >= mostUnseen) return;
    const tick = Buffer.alloc(TICK_BYTES);
    tick.writeUInt32BE(this.newest.tick);
    this.send(this.owed === 'tick' ? tick : Buffer.concat([tick, encodePng(this.newest.frame)]));
    this.owed = 'nothing';
    this.unseen++;
  }
}
