import { compare } from './compare.js';
import type { LineReader } from './reader.js';

/** A line is the closest of its rungs' pictures only if the next has this many times the error. */
const MARGIN = 1.5;

/** Matches a line as one of its rungs' screenshots. A reading's `text` is that screenshot's name. */
export const pictureReader: LineReader = {
  field: 'like',
  describe: ({ like }) => `what ${like} shows`,
  isSame: (a, b) => a.like === b.like,
  async read(_, { line, frame, region }) {
    const all = [...line.pictures].map(([like, cutout]) => ({ like, ...compare(cutout, frame, region) }));
    const [best, next] = all.sort((a, b) => a.error - b.error);
    if (!best || best.fit === 'other') return { raw: '', text: null, kind: 'other' };
    const isClear = best.fit === 'same' && (!next || next.error > MARGIN * best.error);
    return isClear
      ? { raw: best.like, text: best.like, kind: 'listed' }
      : { raw: `nearly ${best.like}`, text: null, kind: 'near' };
  },
  test({ kind, text }, { like }) {
    if (text === like) return 'met';
    return kind === 'near' ? 'unclear' : 'unmet';
  },
};
