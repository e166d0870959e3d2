import { measureLength } from '../chunks.js';

/** One packet of a recording's video, in the order of the file. */
export interface Packet {
  /** When it is shown, in milliseconds. */
  time: number;
  bytes: number;
  key: boolean;
  /** An edit list leaves it out of the movie. */
  hidden: boolean;
}

/** Packets that decode with no others. */
export interface Span {
  packets: number;
  bytes: number;
  /** The times of those that are shown, rising. */
  times: number[];
}

const SPAN_BYTES = 512 * 1024 * 1024;

/** Whether a copy of its packets would show the same frames. */
export function isPlain({ packets, times }: Span): boolean {
  return packets === times.length;
}

/** Splits before each keyframe that no later packet is shown before, as such a packet needs the frames behind it. */
function splitAtKeyframes(packets: readonly Packet[]): Span[] {
  const first = packets[0]?.time ?? 0;
  const groups: Span[] = [];
  let end = packets.length;
  let earliest = Number.POSITIVE_INFINITY;
  for (let at = end - 1; at >= 0; at--) {
    const { time, key } = packets[at] as Packet;
    if (at === 0 || (key && time < earliest)) {
      const group = packets.slice(at, end);
      const times = group.filter((each) => !each.hidden && each.time >= first).map((each) => each.time);
      const bytes = group.reduce((sum, each) => sum + each.bytes, 0);
      groups.push({ packets: group.length, bytes, times: times.sort((a, b) => a - b) });
      end = at;
    }
    earliest = Math.min(earliest, time);
  }
  return groups.reverse();
}

function endsBefore(span: Span, next: Span, length: number): boolean {
  if (isPlain(span) !== isPlain(next)) return true;
  const [from = 0, to = 0] = [span.times[0], next.times[0]];
  if (!isPlain(span) || (to - from < length && span.bytes < SPAN_BYTES)) return false;
  // The table gives a chunk's last frame a length, and the next chunk must not have to wait for that to pass.
  const { seconds } = measureLength({ times: Int32Array.from(span.times, (time) => Math.round(time - from)) });
  return seconds * 1000 < to - from + 1;
}

/** Where to cut packets that begin with a keyframe, into chunks of about `length` milliseconds. */
export function splitIntoSpans(packets: readonly Packet[], length: number): Span[] {
  const spans: Span[] = [];
  for (const group of splitAtKeyframes(packets)) {
    const span = spans.at(-1);
    if (!span || endsBefore(span, group, length)) {
      spans.push(group);
      continue;
    }
    span.packets += group.packets;
    span.bytes += group.bytes;
    for (const time of group.times) span.times.push(time);
  }
  return spans;
}
