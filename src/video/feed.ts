// Gives a decoder only the packets that chosen frames need, as one Matroska stream for any number of chunks.
import { closeSync, openSync, readSync } from 'node:fs';
import { countBefore } from '../model/collections.js';
import { element, elementHead, ID } from './ebml.js';
import { BLOCK_HEAD_BYTES, FIRST_TRACK, KEY_FLAG, MOST_REORDERED, type Packets } from './matroska.js';
import { ROLE } from './roles.js';
import type { TimedChunk } from './timeline.js';

export type PlainChunk = TimedChunk & { packets: Packets };

/** Frames of a chunk, with the places of the packets that they need, rising. */
export interface Selection {
  chunk: PlainChunk;
  wanted: Set<number>;
  places: number[];
}

/** A frame's stamp in the stream is twice its time, and odd if it is wanted, so that one short filter picks them. */
export const IS_WANTED = 'mod(pts,2)';
export const timeOfStamp = (stamp: number) => (stamp - 1) / 2;

const PIECE_BYTES = 256 * 1024;
/** How many different keyframes are kept to compare the next with. Those of a still picture take turns at two. */
const RECENT_KEYS = 4;

/** The places of the packets of all the frames from one time to another, and of a few more. */
export function placesNear({ times }: TimedChunk, fromMs: number, toMs: number): { start: number; end: number } {
  return {
    start: Math.max(0, countBefore(times, (ms) => ms < fromMs) - MOST_REORDERED),
    end: Math.min(times.length, countBefore(times, (ms) => ms <= toMs) + MOST_REORDERED),
  };
}

/** `times` rise. Those before the chunk's first keyframe are decoded from its start. */
export function selectPackets(chunk: PlainChunk, times: readonly number[]): Selection {
  const { packets, startMs } = chunk;
  const wanted = new Set(times);
  const [firstMs = 0, lastMs = 0] = [times[0], times.at(-1)];
  const places: number[] = [];
  let unfound = wanted.size;
  let isNeeded = false;
  for (let place = placesNear(chunk, firstMs, lastMs).end - 1; place >= 0 && (unfound > 0 || isNeeded); place--) {
    const time = (packets.times[place] as number) + startMs;
    const role = packets.roles[place] as number;
    const isWanted = wanted.has(time);
    if (isWanted) unfound--;
    isNeeded ||= isWanted;
    if (isWanted || (isNeeded && !(role & ROLE.spare))) places.push(place);
    if (role & ROLE.fresh || (role & ROLE.key && time <= firstMs)) isNeeded = false;
  }
  return { chunk, wanted, places: places.reverse() };
}

/** Whether a decoder that has had one selection can go on to the next. */
export function followsOn(before: Selection, { chunk, places: [first = 0] }: Selection): boolean {
  const role = chunk.packets.roles[first] as number;
  if (before.chunk.coding !== chunk.coding || !(role & ROLE.fresh)) return false;
  return !(role & ROLE.bare && before.chunk.packets.roles.some((each) => each & ROLE.newSets));
}

/**
 * The stream, in pieces of which each is written over by the next. A game that waits for its player gives the same
 * keyframe again and again. Where no other frame needs it, it is left out, and `copies` gets the time of its twin.
 */
export function* streamOf(
  selections: readonly Selection[],
  pathOf: (file: string) => string,
  copies: Map<number, number>,
): Generator<Buffer> {
  yield streamHead((selections[0] as Selection).chunk.packets);
  const twinOf = keyframeTwins();
  let piece = Buffer.allocUnsafe(PIECE_BYTES);
  let filled = 0;
  for (const { chunk, wanted, places } of selections) {
    const { times, offsets, sizes, roles } = chunk.packets;
    const isFresh = (n: number) => n === places.length || ((roles[places[n] as number] as number) & ROLE.fresh) !== 0;
    const descriptor = openSync(pathOf(chunk.file), 'r');
    try {
      for (const [n, place] of places.entries()) {
        const time = (times[place] as number) + chunk.startMs;
        const size = sizes[place] as number;
        const head = packetHead(2 * time + Number(wanted.has(time)), size, roles[place] as number);
        if (filled + head.length + size > piece.length) {
          yield piece.subarray(0, filled);
          filled = 0;
          if (head.length + size > piece.length) piece = Buffer.allocUnsafe(head.length + size);
        }
        const start = filled + head.copy(piece, filled);
        readSync(descriptor, piece, start, size, offsets[place] as number);
        const twin = isFresh(n) && isFresh(n + 1) ? twinOf(time, piece.subarray(start, start + size)) : undefined;
        if (twin === undefined) filled = start + size;
        else copies.set(time, twin);
      }
    } finally {
      closeSync(descriptor);
    }
  }
  yield piece.subarray(0, filled);
}

/** Gives the time of a recent keyframe with the same bytes, or else remembers this one. */
function keyframeTwins() {
  const recent: { time: number; room: Buffer; size: number }[] = [];
  return (time: number, bytes: Buffer): number | undefined => {
    const twin = recent.find(({ room, size }) => size === bytes.length && bytes.equals(room.subarray(0, size)));
    if (twin) return twin.time;
    const oldest = recent.length === RECENT_KEYS ? recent.shift()?.room : undefined;
    const room = oldest && oldest.length >= bytes.length ? oldest : Buffer.allocUnsafe(bytes.length);
    recent.push({ time, room, size: bytes.copy(room) });
    return undefined;
  };
}

function streamHead({ track }: Packets): Buffer {
  return Buffer.concat([
    element(ID.header, element(ID.docType, Buffer.from('matroska'))),
    elementHead(ID.segment),
    element(ID.info, element(ID.timestampScale, Buffer.from([0x0f, 0x42, 0x40]))),
    element(ID.tracks, element(ID.track, track)),
  ]);
}

/** A cluster with one block, up to that block's packet. */
function packetHead(stamp: number, size: number, role: number): Buffer {
  const time = Buffer.allocUnsafe(4);
  time.writeUInt32BE(stamp);
  const contents = Buffer.concat([
    element(ID.timestamp, time),
    elementHead(ID.simpleBlock, BLOCK_HEAD_BYTES + size),
    Buffer.from([FIRST_TRACK, 0, 0, role & ROLE.key ? KEY_FLAG : 0]),
  ]);
  return Buffer.concat([elementHead(ID.cluster, contents.length + size), contents]);
}
