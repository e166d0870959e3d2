import { hash } from 'node:crypto';
import type { Band } from '../games/band.js';
import type { Canvas } from '../games/canvas.js';
import { HEIGHT, WIDTH } from '../games/screen.js';
import { bandDigests, DIGEST_WORDS } from './band-digests.js';
import { bandForm } from './band-form.js';
import { digestHeader } from './flat-form.js';

const HEADER = digestHeader('flat', WIDTH, HEIGHT);
const HEADER_WORDS = Math.ceil(HEADER.length / 4);

const writeDigest = bandDigests();

/**
 * Returns a function that gives the `flat` digest of what is on the canvas now, without painting a pixel.
 * It hashes only the bands that changed since its last call, and tells `onChange` of each. So make just one for a canvas.
 */
export function canvasDigester({ bands }: Canvas, onChange?: (band: Band) => void): () => string {
  // The header is placed so that the digests after it start on a word.
  const words = new Int32Array(HEADER_WORDS + DIGEST_WORDS * bands.length);
  const root = new Uint8Array(words.buffer, 4 * HEADER_WORDS - HEADER.length);
  root.set(Buffer.from(HEADER));
  let digest: string | undefined;
  return () => {
    for (let index = 0; index < bands.length; index++) {
      const band = bands[index] as Band;
      if (!band.changed) continue;
      writeDigest(band, words, HEADER_WORDS + DIGEST_WORDS * index);
      band.changed = false;
      digest = undefined;
      onChange?.(band);
    }
    digest ??= hash('sha256', root);
    return digest;
  };
}

/** A band's canonical form, in bytes of its own. */
export const flatFormOf = (band: Band) => bandForm(band).slice();
