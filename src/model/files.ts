import type { Readable } from 'node:stream';

/**
 * The files of a run, in a folder or a zip. Names are paths from the run's root, with forward slashes, in NFC.
 * Every method throws an EvidenceError that names the file when it is missing, damaged or over its limit.
 * `read` is synchronous, since an episode reads hundreds of small files: fetch a remote run to a local file first.
 */
export interface Files {
  /** Each file's size in bytes, by name, in name order. */
  readonly sizes: ReadonlyMap<string, number>;
  /** The whole file. `limitBytes` is one of `LIMITS`. */
  read(name: string, limitBytes: number): Buffer;
  stream(name: string): Readable;
  digest(name: string): Promise<string>;
  /** The file as a path on disk, for a program such as ffmpeg. It may be a temporary copy, which `close` removes. */
  openPath(name: string): Promise<{ path: string; close(): void }>;
}
