// Writes Matroska element by element.
import { element, ID } from '../../src/video/ebml.js';

export const nest = (id: number, ...parts: Buffer[]) => element(id, Buffer.concat(parts));
export const number = (id: number, value: number) =>
  element(id, Buffer.from(value.toString(16).padStart(8, '0'), 'hex'));

/** What comes before the clusters. `track` is the contents of the one track's element. */
export const headOf = (track: Uint8Array) => [
  nest(ID.info, number(ID.timestampScale, 1_000_000)),
  nest(ID.tracks, element(ID.track, track)),
];

export const clusterOf = (timeMs: number, isKey: boolean, packet: Buffer) =>
  nest(
    ID.cluster,
    number(ID.timestamp, timeMs),
    nest(ID.simpleBlock, Buffer.from([0x81, 0, 0, isKey ? 0x80 : 0]), packet),
  );

export const fileOf = (parts: Buffer[]) =>
  Buffer.concat([nest(ID.header, element(ID.docType, Buffer.from('matroska'))), nest(ID.segment, ...parts)]);
