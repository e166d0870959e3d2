import { command, text } from './flags.js';
import { say } from './output.js';

export const keygenCommand = command({
  usage: 'keygen',
  describe: 'Make a signing key',
  flags: { out: text('Writes FILE and FILE.pub, as PEM (default: your own key, in your config folder)') },
  async run({ out }) {
    const { defaultKeyPath, generateDefaultKey, generateKey } = await import('../sign/keys.js');
    const { fingerprintOf } = await import('../sign/public-key.js');
    const key = out === undefined ? generateDefaultKey() : generateKey(out);
    const file = out ?? defaultKeyPath();
    say(`Private key  ${file}`);
    say(`Public key   ${file}.pub`);
    say(`Fingerprint  ${fingerprintOf(key.publicKey)}`);
  },
});
