import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32, deflateRawSync } from 'node:zlib';
import { tempDir } from './cli.js';
import { filesIn } from './runs.js';

/** A zip of `{ name, data, mode?, size?, flags? }` members, written by hand so that it may break any rule. */
export function zipBytes(members, comment = '') {
  const [locals, centrals] = [[], []];
  let offset = 0;
  for (const { name, data = '', mode = 0o100644, size, flags = 0 } of members) {
    const [bytes, nameBytes] = [Buffer.from(data), Buffer.from(name)];
    const packed = deflateRawSync(bytes, { level: 1 });
    const shared = Buffer.alloc(26);
    shared.writeUInt16LE(20, 0);
    shared.writeUInt16LE(flags, 2);
    shared.writeUInt16LE(8, 4);
    shared.writeUInt32LE(crc32(bytes), 10);
    shared.writeUInt32LE(packed.length, 14);
    shared.writeUInt32LE(size ?? bytes.length, 18);
    shared.writeUInt16LE(nameBytes.length, 22);
    const tail = Buffer.alloc(14);
    tail.writeUInt32LE((mode << 16) >>> 0, 6);
    tail.writeUInt32LE(offset, 10);
    locals.push(Buffer.from('PK\x03\x04', 'latin1'), shared, nameBytes, packed);
    centrals.push(Buffer.from('PK\x01\x02\x14\x03', 'latin1'), shared, tail, nameBytes);
    offset += 30 + nameBytes.length + packed.length;
  }
  const directory = Buffer.concat(centrals);
  const end = Buffer.alloc(22);
  end.write('PK\x05\x06', 'latin1');
  end.writeUInt16LE(members.length, 8);
  end.writeUInt16LE(members.length, 10);
  end.writeUInt32LE(directory.length, 12);
  end.writeUInt32LE(offset, 16);
  end.writeUInt16LE(comment.length, 20);
  return Buffer.concat([...locals, directory, end, Buffer.from(comment)]);
}

export function zipOf(members, comment = '') {
  const file = join(tempDir(), 'made.zip');
  writeFileSync(file, zipBytes(members, comment));
  return file;
}

export const membersOf = (folder) => filesIn(folder).map((name) => ({ name, data: readFileSync(join(folder, name)) }));

/** The members of a zip that tickproof can read. */
export async function unzipped(zip) {
  const { listZip } = await import('../../src/store/list-zip.js');
  const { filesOf } = await import('../../src/store/files.js');
  const files = filesOf(await listZip(zip));
  return [...files.sizes.keys()].map((name) => ({ name, data: files.read(name, Number.POSITIVE_INFINITY) }));
}
