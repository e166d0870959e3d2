import { command, needed, SIGNER_FLAGS } from './flags.js';
import { notice, say } from './output.js';

export const signCommand = command({
  usage: 'sign <run>',
  describe: 'Pack a run into a signed bundle',
  positionals: { run: needed("A run's folder, of any format") },
  flags: { out: needed('The bundle, a .zip'), ...SIGNER_FLAGS },
  examples: [['$0 sign runs/clock60 --out clock60.zip', 'Make a bundle with your own key']],
  async run({ run, out, key, witnessed, name, model, harness, hardware }) {
    const { signRun } = await import('../bundle/sign-run.js');
    const options = { key, witnessed, name, model, harness, hardware, onNotice: notice };
    const { files, fingerprint } = await signRun(run, out, options);
    say(`Wrote ${out}: ${files} files, sealed by ${fingerprint}.`);
  },
});
