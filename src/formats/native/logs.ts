import { eachLine, malformed } from '../input-log.js';

/** The lines of `frames.txt` for the frames from `firstTick` on. `previous` is the digest of the frame before. */
export function formatFrames(digests: readonly string[], firstTick = 0, previous?: string): string {
  let text = '';
  let last = previous;
  for (const [index, digest] of digests.entries()) {
    if (digest !== last) text += `${firstTick + index} ${digest}\n`;
    last = digest;
  }
  return text;
}

/** Reads `frames.txt` into a digest for each frame from 0 to `ticks`. A line holds until the next one's tick. */
export function parseFrames(bytes: Uint8Array, file: string, ticks: number): string[] {
  const digests: string[] = [];
  const repeatUntil = (tick: number) => {
    const held = digests.at(-1);
    while (held && digests.length < tick) digests.push(held);
  };
  eachLine(bytes, file, /(0|[1-9]\d{0,9}) ([0-9a-f]{64})\n/y, '<tick> <digest>', (tick, digest, line) => {
    if (line === 1 && tick !== 0) throw malformed(file, line, 'the first frame is not at tick 0');
    if (tick < digests.length) throw malformed(file, line, `tick ${tick} is out of order`);
    if (tick > ticks) throw malformed(file, line, `tick ${tick} is after the episode's last, ${ticks}`);
    repeatUntil(tick);
    digests.push(digest);
  });
  if (digests.length === 0) throw malformed(file, 1, 'there is no frame');
  repeatUntil(ticks + 1);
  return digests;
}
