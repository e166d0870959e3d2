import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UsageError } from '../../model/errors.js';
import { defaultKeyPath } from '../../sign/keys.js';
import { readUserFile } from '../../system/user-file.js';
import { cannotWrite, makeFolder, writeAllWhole } from '../../system/write-whole.js';

/** The secret that `verify` and its workers share: its file, or the bytes of that file. */
export type QueueKeySource = string | Uint8Array;

/** At least 32 bytes in base64. That leaves out passwords, and the public key that lies in the same folder. */
const SECRET = /^[\w+/=-]{43,1000}$/;

function ownKeyFile(onNotice?: (notice: string) => void): string {
  const file = join(dirname(defaultKeyPath()), 'queue.key');
  if (existsSync(file)) return file;
  try {
    makeFolder(dirname(file), 0o700);
    writeAllWhole([[file, `${randomBytes(32).toString('base64')}\n`, 0o600]], { exclusive: true });
    onNotice?.(`Made a queue key in ${file}. Workers on other machines need a copy.`);
  } catch (error) {
    // A worker and a `verify` that start together both try to make it.
    if (!existsSync(file)) throw cannotWrite(file, error);
  }
  return file;
}

/** The key that is given, or else the user's own, which is made on first use. @throws UsageError */
export function loadQueueKey(given?: QueueKeySource, onNotice?: (notice: string) => void): string {
  const source = given ?? ownKeyFile(onNotice);
  const isFile = typeof source === 'string';
  const secret = new TextDecoder().decode(isFile ? readUserFile(source) : source).trim();
  if (SECRET.test(secret)) return secret;
  throw new UsageError(`${isFile ? source : 'The queue key'} is not one line of 32 or more random bytes in base64.`, {
    hint: '`openssl rand -base64 32` prints a queue key.',
  });
}
