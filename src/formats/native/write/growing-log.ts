import { createHash } from 'node:crypto';
import { appendFileSync, closeSync, fsyncSync, openSync, readSync, truncateSync } from 'node:fs';

/** A file of lines that only grows, with the digest of what it holds so far. */
export class GrowingLog {
  private readonly descriptor: number;
  private readonly sha = createHash('sha256');
  length = 0;

  /** Goes on from what is there, less a last line that a crash cut short. */
  constructor(path: string) {
    this.descriptor = openSync(path, 'a+');
    for (let size = 1 << 16; ; ) {
      const piece = Buffer.allocUnsafe(size);
      const read = readSync(this.descriptor, piece, 0, size, this.length);
      const whole = piece.subarray(0, read).lastIndexOf('\n') + 1;
      this.sha.update(piece.subarray(0, whole));
      this.length += whole;
      if (read < size) break;
      if (whole === 0) size *= 2;
    }
    // By its name, since Windows lets nothing be cut off through a handle that appends.
    truncateSync(path, this.length);
  }

  append(lines: Uint8Array | string): void {
    appendFileSync(this.descriptor, lines);
    this.sha.update(lines);
    this.length += Buffer.byteLength(lines);
  }

  /** Puts the log on the disk, and gives its digest. */
  flush(): string {
    fsyncSync(this.descriptor);
    return `sha256:${this.sha.copy().digest('hex')}`;
  }

  close(): void {
    closeSync(this.descriptor);
  }
}
