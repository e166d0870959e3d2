// An episode's part of a zip, sent with its job to a worker that does not share the disk.
import { createReadStream, createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { Entry } from '../../store/source.js';
import { endOfSpan } from '../../store/zipped.js';
import { makeScratch } from '../../system/scratch.js';
import type { EpisodeJob } from '../job.js';

/** More than this stays out of Redis. */
const INLINE_BYTES = 2 * 1024 * 1024;

/** The first and the last byte that hold the job's files. Undefined unless they all lie in a zip that is whole. */
function rangeOf({ source: { path, entries } }: EpisodeJob) {
  const spans = entries.flatMap((entry) => (entry.kind === 'zipped' ? [entry.span] : []));
  if (spans.length === 0 || entries.some(({ kind }) => kind === 'file')) return undefined;
  try {
    const start = spans.reduce((least, { offset }) => Math.min(least, offset), Number.POSITIVE_INFINITY);
    return { start, end: spans.reduce((most, span) => Math.max(most, endOfSpan(path, span)), 0) - 1 };
  } catch {
    return undefined;
  }
}

/** The job with its files in it, or with `url`, which serves its zip. Undefined where it cannot travel. */
export async function packParcel(job: EpisodeJob, url?: string): Promise<EpisodeJob | undefined> {
  const range = rangeOf(job);
  if (!range) return undefined;
  const moved = (entry: Entry): Entry =>
    entry.kind === 'zipped' ? { ...entry, span: { ...entry.span, offset: entry.span.offset - range.start } } : entry;
  const source = { path: '', entries: job.source.entries.map(moved) };
  if (range.end - range.start >= INLINE_BYTES)
    return url === undefined ? undefined : { ...job, source, parcel: { url, ...range } };
  const bytes = await buffer(createReadStream(job.source.path, range));
  return { ...job, source, parcel: { base64: bytes.toString('base64') } };
}

async function bytesOf(parcel: NonNullable<EpisodeJob['parcel']>) {
  if ('base64' in parcel) return [Buffer.from(parcel.base64, 'base64')];
  const { status, body } = await fetch(parcel.url, { headers: { range: `bytes=${parcel.start}-${parcel.end}` } });
  if (status === 206 && body) return body;
  await body?.cancel();
  throw new Error(`the store answered the worker with the status ${status}`);
}

/** Does some work on a job, with any files that came with it on this machine's disk. */
export async function withParcel<T>({ parcel, ...job }: EpisodeJob, work: (job: EpisodeJob) => Promise<T>): Promise<T> {
  if (!parcel) return work(job);
  const scratch = makeScratch();
  try {
    const path = join(scratch.path, 'parcel');
    await pipeline(await bytesOf(parcel), createWriteStream(path));
    return await work({ ...job, source: { ...job.source, path } });
  } finally {
    scratch.remove();
  }
}
