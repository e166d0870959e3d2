import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { ROOT } from '../tests/support/cli.js';

/** A path among the outside samples, which lie beside the checkout unless TICKPROOF_SAMPLES names their folder. */
export function sample(...parts) {
  const path = resolve(process.env.TICKPROOF_SAMPLES ?? join(ROOT, '../shared/samples'), ...parts);
  if (!existsSync(path)) throw new Error(`${path} is missing. Set TICKPROOF_SAMPLES to the folder of outside samples.`);
  return path;
}

/** A path among the files that showed a fault, which lie beside the samples. */
export const faultFile = (...parts) => sample('../faults/files', ...parts);

/** The `bin` folder of an environment with these conda-forge packages, which is made on first use and kept. */
export function condaBin(...packages) {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tickproof-conformance');
  const prefix = join(cache, packages.join('+').replace(/[^\w+.-]/g, '_'));
  if (!existsSync(join(prefix, 'complete'))) {
    mkdirSync(cache, { recursive: true });
    const create = [
      'micromamba',
      'create',
      '-q',
      '-y',
      '-p',
      prefix,
      '--override-channels',
      '-c',
      'conda-forge',
      ...packages,
    ];
    // Test files run at the same time, and may want the same environment.
    const once = ['sh', '-c', 'test -e "$0" || { "$@" && : > "$0"; }', join(prefix, 'complete'), ...create];
    execFileSync('flock', [join(cache, 'lock'), ...once], { stdio: ['ignore', 'ignore', 'inherit'] });
  }
  return join(prefix, 'bin');
}

/** Writes a key, and a certificate for 127.0.0.1 that it has signed itself. */
export function writeCertificate(key, certificate) {
  const subject = ['-subj', '/CN=loopback', '-addext', 'subjectAltName=IP:127.0.0.1'];
  const selfSigned = ['req', '-x509', '-newkey', 'ed25519', '-nodes', '-keyout', key, '-out', certificate];
  execFileSync('openssl', [...selfSigned, ...subject], { stdio: 'pipe' });
}
