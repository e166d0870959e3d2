import { crc32, deflateSync } from 'node:zlib';
import type { Frame } from '../../src/model/engine.js';

export function chunk(type: string, data: Uint8Array): Buffer {
  const bytes = Buffer.alloc(data.length + 12);
  bytes.writeUInt32BE(data.length);
  bytes.write(type, 4);
  bytes.set(data, 8);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), data.length + 8);
  return bytes;
}

/** A PNG of 8-bit RGB around rows that are already filtered, each with its filter's number in front. */
export function pngOfRows(width: number, height: number, rows: Uint8Array, level = 6): Buffer {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 2, 0, 0, 0]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  const chunks = [chunk('IHDR', header), chunk('IDAT', deflateSync(rows, { level })), chunk('IEND', Buffer.alloc(0))];
  return Buffer.concat([Buffer.from('89504e470d0a1a0a', 'hex'), ...chunks]);
}

function predict(filter: number, left: number, above: number, corner: number): number {
  if (filter < 4) return filter === 0 ? 0 : filter === 1 ? left : above;
  const miss = (value: number) => Math.abs(left + above - corner - value);
  if (miss(left) <= miss(above) && miss(left) <= miss(corner)) return left;
  return miss(above) <= miss(corner) ? above : corner;
}

const filtered = new Map<string, Buffer>();

function filterRow(row: Buffer, above: Buffer): Buffer {
  const key = row.toString('latin1') + above.toString('latin1');
  const known = filtered.get(key);
  if (known) return known;
  const cost = (bytes: Uint8Array) => bytes.reduce((sum, byte) => sum + Math.min(byte, 256 - byte), 0);
  const tries = [0, 2, 1, 4].map((filter) => {
    const bytes = row.map((byte, i) => byte - predict(filter, row[i - 3] ?? 0, above[i] ?? 0, above[i - 3] ?? 0));
    return { bytes: Buffer.concat([Buffer.of(filter), bytes]), cost: cost(bytes) };
  });
  const { bytes } = tries.reduce((best, each) => (each.cost < best.cost ? each : best));
  filtered.set(key, bytes);
  return bytes;
}

/** Gives each row the filter that leaves the smallest differences, as Pillow does. */
export function encodePng({ width, height, rgb }: Frame, level?: number): Buffer {
  const stride = width * 3;
  const pixels = Buffer.concat([Buffer.alloc(stride), rgb]);
  const rowAt = (y: number) => pixels.subarray((y + 1) * stride, (y + 2) * stride);
  const repeated = Buffer.concat([Buffer.of(2), Buffer.alloc(stride)]);
  const rows = Array.from({ length: height }, (_, y) =>
    rowAt(y).equals(rowAt(y - 1)) ? repeated : filterRow(rowAt(y), rowAt(y - 1)),
  );
  return pngOfRows(width, height, Buffer.concat(rows), level);
}
