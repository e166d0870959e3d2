import { createHash, hash } from 'node:crypto';

/** A SHA-256 as the formats write it: `sha256:` and 64 hex digits. */
export function digestOf(data: Uint8Array | string): string {
  return `sha256:${hash('sha256', data)}`;
}

export async function digestOfStream(stream: AsyncIterable<Uint8Array>): Promise<string> {
  const sha = createHash('sha256');
  for await (const piece of stream) sha.update(piece);
  return `sha256:${sha.digest('hex')}`;
}

export function hexOf(digest: string): string {
  return digest.slice('sha256:'.length);
}
