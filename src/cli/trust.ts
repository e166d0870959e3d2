import type { CommandModule } from 'yargs';
import { command, needed, repeated } from './flags.js';
import { say } from './output.js';

const add = command({
  usage: 'add <key>',
  describe: 'List a public key in a trust file',
  positionals: { key: needed("The key's .pub file") },
  flags: {
    name: needed('Whose key it is'),
    role: {
      ...repeated('What it is trusted to do'),
      choices: ['recorder', 'reviewer', 'verifier'],
      demandOption: true,
    },
    to: needed('The trust file, which is made if need be'),
  },
  async run({ key, name, role, to }) {
    const { addTrustedKey } = await import('../sign/trust.js');
    const { roles } = addTrustedKey(to, key, name, role);
    say(`${to} lists ${name} as ${roles.join(' and ')}.`);
  },
});

export const trustCommand: CommandModule = {
  command: 'trust',
  describe: 'Keep a file of trusted keys',
  builder: (parser) => parser.command(add).demandCommand(1, 'Give a command: trust add.'),
  handler() {},
};
