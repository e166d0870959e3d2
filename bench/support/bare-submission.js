// The least that any check of a submission must do: inflate and hash each member of its zip, and inflate each PNG.
// It parses no JSON and plays no game. It takes the zip to be sound, with each size in its member's own header.
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { inflateRawSync, inflateSync } from 'node:zlib';

const zip = readFileSync(process.argv[2]);
let pictures = 0;
for (let at = 0; zip.readUInt32LE(at) === 0x04034b50; ) {
  const start = at + 30 + zip.readUInt16LE(at + 26) + zip.readUInt16LE(at + 28);
  at = start + zip.readUInt32LE(at + 18);
  const bytes = inflateRawSync(zip.subarray(start, at));
  hash('sha256', bytes);
  if (bytes.toString('latin1', 1, 4) !== 'PNG') continue;
  const chunkSize = (bytes.readUInt32BE(16) * 3 + 1) * bytes.readUInt32BE(20) + 64;
  inflateSync(bytes.subarray(41), { chunkSize });
  pictures++;
}
if (pictures === 0) throw new Error('It has no picture.');
