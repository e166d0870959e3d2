import type { Peek } from './peek.js';

/** What a packet is to the frames around it, as bits. */
export const ROLE = {
  /** The container marks it as a place to start decoding. */
  key: 1,
  /** Neither it nor any later packet needs an earlier one. A keyframe of an open group is not such. */
  fresh: 2,
  /** No other packet needs it. */
  spare: 4,
  /** It has a parameter set that is not in its file's header. Later packets may go on using that. */
  newSets: 8,
  /** It is a keyframe with no parameter set of its own. */
  bare: 16,
};

/** The places of the keyframes that may use an earlier packet's parameter sets, so that decoding cannot start there. */
export function dependentKeys(roles: readonly number[]): number[] {
  const first = roles.findIndex((role) => role & ROLE.newSets);
  return first < 0 ? [] : roles.flatMap((role, place) => (place > first && role & ROLE.bare ? place : []));
}

/** The role of the packet between two places in a file. */
export type RoleReader = (peek: Peek, start: number, end: number, isKey: boolean) => number;

/** What the first byte of a NAL unit settles about its packet, if anything. */
function h264Role(first: number): number | undefined {
  const type = first & 31;
  if (type === 5) return ROLE.fresh;
  if (type === 1) return first >> 5 === 0 ? ROLE.spare : 0;
  return undefined;
}

function hevcRole(first: number): number | undefined {
  const type = first >> 1;
  if (type === 19 || type === 20) return ROLE.fresh;
  if (type <= 14 && type % 2 === 0) return ROLE.spare;
  return type < 32 ? 0 : undefined;
}

/** `lengthAt` is the byte of the codec's settings that gives the width of each unit's length. */
const NAL_CODECS = {
  h264: { lengthAt: 4, roleOf: h264Role, isParameterSet: (first: number) => [7, 8].includes(first & 31) },
  hevc: { lengthAt: 21, roleOf: hevcRole, isParameterSet: (first: number) => [32, 33, 34].includes(first >> 1) },
};
/** A packet whose picture comes later than this is taken to be needed. */
const MOST_UNITS = 12;

export function roleReader(codec: string, settings: Buffer): RoleReader {
  if (codec !== 'h264' && codec !== 'hevc') return (_peek, _start, _end, isKey) => (isKey ? ROLE.key | ROLE.fresh : 0);
  const { lengthAt, roleOf, isParameterSet } = NAL_CODECS[codec];
  const width = ((settings[lengthAt] ?? 3) & 3) + 1;
  // Above the lowest of several layers in time, a frame may need one that is marked as spare.
  const isLayered = codec === 'hevc' && (((settings[lengthAt] ?? 0) >> 3) & 7) !== 1;
  return (peek, start, end, isKey) => {
    let marks = isKey ? ROLE.key | ROLE.bare : 0;
    let isNeeded = isLayered;
    for (let at = start, n = 0; at + width < end && n < MOST_UNITS; n++) {
      const head = peek(at, width + 1);
      const first = head[width] as number;
      const role = roleOf(first);
      if (role !== undefined) return marks | (isNeeded ? role & ~ROLE.spare : role);
      const length = head.readUIntBE(0, width);
      if (isParameterSet(first)) {
        const isKnown = length <= settings.length && settings.includes(peek(at + width, length));
        marks = (marks & ~ROLE.bare) | (isKnown ? 0 : ROLE.newSets);
        isNeeded = true;
      }
      at += width + length;
    }
    return marks;
  };
}
