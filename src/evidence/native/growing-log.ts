import { createHash } from 'node:crypto';
import { appendFileSync, closeSync, fsyncSync, ftruncateSync, openSync, readFileSync } from 'node:fs';

/** A file of lines that only grows, with the digest of what it holds so far. */
export class GrowingLog {
  private readonly descriptor: number;
  private readonly sha = createHash('sha256');
  length: number;

  /** Goes on from what is there, less a last line that a crash cut short. */
  constructor(path: string) {
    this.descriptor = openSync(path, 'a+');
    const bytes = readFileSync(this.descriptor);
    this.length = bytes.lastIndexOf('\n') + 1;
    ftruncateSync(this.descriptor, this.length);
    this.sha.update(bytes.subarray(0, this.length));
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
