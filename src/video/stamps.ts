// Has ffmpeg list the frames that pass a place among its filters, on the side channel.

/** Filters that list every frame, and mark those for which an expression of their `n`, `w` and `h` holds. */
export const stamping = (isMarked: string) =>
  [
    `metadata=add:key=marked:value=1:enable='${isMarked}'`,
    // It leaves a value that is there already.
    'metadata=add:key=marked:value=0',
    "metadata=print:key=marked:file='pipe\\:3'",
  ].join();

export function readStamps(side: string): { stamp: number; isMarked: boolean }[] {
  const listed = side.matchAll(/^frame:\d+ +pts:(\S+).*\s+marked=(\d)/gm);
  return Array.from(listed, ([, stamp, mark]) => ({ stamp: Number(stamp), isMarked: mark === '1' }));
}
