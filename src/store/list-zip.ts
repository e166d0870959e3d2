import { isUtf8 } from 'node:buffer';
import { closeSync, fstatSync, openSync } from 'node:fs';
import { resolve } from 'node:path';
import yauzl from 'yauzl';
import { errnoOf, UsageError } from '../model/errors.js';
import { describeBytes, LIMITS } from '../model/limits.js';
import { namesNoGame } from '../model/withheld.js';
import { causeOf } from '../system/user-file.js';
import { type ReadAt, readingAhead } from './read-ahead.js';
import { checkCount, type Entry, isLitter, type Listing, refusal, sortEntries } from './source.js';

const STORED = 0;
const DEFLATED = 8;
const UTF8_FLAG = 0x800;
const TYPE_MASK = 0o170000;
const PLAIN_FILE = 0o100000;
const FOLDER = 0o040000;

/** Reads without the thread pool, whose two round trips for each member would be most of the time. */
class DirectReader extends yauzl.RandomAccessReader {
  constructor(private readonly readAt: ReadAt) {
    super();
  }

  override read(into: Buffer, at: number, length: number, position: number, done: (error: Error | null) => void) {
    let error: Error | null = null;
    try {
      const bytes = this.readAt(position, length);
      into.set(bytes, at);
      if (bytes.length < length) error = new Error('it is cut short');
    } catch (cause) {
      error = new Error(causeOf(cause));
    }
    void Promise.resolve(error).then(done);
  }
}

function eachMember(descriptor: number, size: number, visit: (member: yauzl.Entry) => void): Promise<string> {
  return new Promise((done, fail) => {
    const options = { autoClose: false, lazyEntries: false, decodeStrings: false };
    yauzl.fromRandomAccessReader(new DirectReader(readingAhead(descriptor)), size, options, (error, zip) => {
      if (error) return fail(error);
      zip.on('error', fail).on('end', () => done(zip.comment.toString()));
      zip.on('entry', (member: yauzl.Entry) => {
        try {
          visit(member);
        } catch (refused) {
          zip.removeAllListeners('entry');
          fail(refused);
        }
      });
    });
  });
}

export interface ZipListing extends Listing {
  comment: string;
  /** How much more it could have unpacked to. */
  spareBytes: number;
}

/** Finder writes UTF-8 without saying so. Windows tools may write backslashes, and the format's own CP437. */
function nameOf({ generalPurposeBitFlag, fileNameRaw, extraFields }: yauzl.Entry): string {
  const flags = isUtf8(fileNameRaw) ? UTF8_FLAG : generalPurposeBitFlag;
  return yauzl.getFileNameLowLevel(flags, fileNameRaw, extraFields, false).normalize('NFC');
}

/**
 * Lists a zip. One that came out of another may unpack only to the `mostBytes` that the other had to spare.
 * @throws UsageError when it is damaged, past a limit, or has a link or a name that leads outside.
 */
export async function listZip(
  path: string,
  shown = path,
  mostBytes: number = LIMITS.archiveBytes,
): Promise<ZipListing> {
  const entries: Entry[] = [];
  const skipped = new Set<string>();
  let members = 0;
  let unpacked = 0;
  let allowed = 0;

  function visit(member: yauzl.Entry): void {
    checkCount(shown, ++members);
    const stored = nameOf(member);
    if (yauzl.validateFileName(stored)) throw refusal(shown, `the name ${stored} leads outside the zip`);
    const type = (member.externalFileAttributes >>> 16) & TYPE_MASK;
    if (type !== 0 && type !== PLAIN_FILE && type !== FOLDER) throw refusal(shown, `${stored} is a link or a device`);
    if (stored.endsWith('/')) return;

    const parts = stored.split('/').filter((part) => part !== '' && part !== '.');
    if (parts.length - 1 > LIMITS.folderDepth)
      throw refusal(shown, `its folders nest more than ${LIMITS.folderDepth} deep`, 'too-large');
    const litter = parts.findIndex(isLitter);
    if (litter >= 0) return void skipped.add(parts.slice(0, litter + 1).join('/'));
    if (member.isEncrypted()) throw refusal(shown, `${stored} is encrypted`);
    if (member.compressionMethod !== STORED && member.compressionMethod !== DEFLATED) {
      throw refusal(shown, `${stored} is packed with a method other than deflate`);
    }
    unpacked += member.uncompressedSize;
    if (unpacked > allowed) throw refusal(shown, `it would unpack to more than ${describeBytes(allowed)}`, 'too-large');
    const span = {
      offset: member.relativeOffsetOfLocalHeader,
      packedSize: member.compressedSize,
      deflated: member.compressionMethod === DEFLATED,
      crc: member.crc32,
    };
    entries.push({ name: parts.join('/'), size: member.uncompressedSize, kind: 'zipped', span });
  }

  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    const { size } = fstatSync(descriptor);
    allowed = Math.min(mostBytes, LIMITS.logBytes + size * LIMITS.archiveExpansion);
    const comment = await eachMember(descriptor, size, visit);
    const [twin] = sortEntries(shown, entries);
    if (twin) throw twin.error;
    return { path: resolve(path), entries, skipped: [...skipped], comment, spareBytes: allowed - unpacked };
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const code = errnoOf(error) ? 'io' : 'invalid';
    const message = `Cannot read ${shown} as a zip: ${causeOf(error).replace(/\.$/, '')}.`;
    throw namesNoGame(new UsageError(message, { code, cause: error }));
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
