import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { CommandModule } from 'yargs';
import { UsageError } from '../model/errors.js';
import { count } from '../model/wording.js';
import { command, list, needed, repeated } from './flags.js';
import { fail, say } from './output.js';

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

const TRUST_FLAG = { trust: needed('The trust file') } as const;
const LISTED_KEY = { key: needed("The key's name, fingerprint or .pub file") } as const;

const show = command({
  usage: 'list',
  describe: 'Show the keys and rubrics of a trust file',
  flags: TRUST_FLAG,
  async run({ trust }) {
    const { keys, rubrics } = (await import('../sign/trust.js')).readTrust(trust);
    for (const { fingerprint, name, roles, retired } of keys) {
      const state = retired ? `; retired ${retired.at}, keeping ${count(retired.keeps.size, 'signature')}` : '';
      say(`${fingerprint}  ${name} (${roles.join(', ')}${state})`);
    }
    for (const digest of rubrics) say(`${digest}  a rubric`);
    if (keys.length + rubrics.length === 0) say(`${trust} lists nothing.`);
  },
});

/** A league lists its reviewers from its database, so a change to its file alone would not hold. */
async function checkNotInLeague(trust: string, key: string, action: string): Promise<void> {
  if (basename(trust) !== 'trust.json' || !existsSync(join(dirname(trust), 'league.json'))) return;
  const { name, roles } = (await import('../sign/trust.js')).findTrustedKey(trust, key);
  if (roles.some((role) => role !== 'reviewer')) return;
  const hint = `Use \`tickproof league ${action}\`, which reaches all of its servers.`;
  throw new UsageError(`${name} is a reviewer of a league.`, { hint });
}

const retire = command({
  usage: 'retire <key>',
  describe: 'Trust a key no further. What was verified before stays good',
  positionals: LISTED_KEY,
  flags: { ...TRUST_FLAG, sheets: list('The sheets that stay good (default: sheets)') },
  async run({ key, trust, sheets }) {
    await checkNotInLeague(trust, key, 'retire');
    const { retireTrustedKey } = await import('../report/retire-key.js');
    if (!sheets && !existsSync('sheets')) {
      const hint = 'Give their folder as --sheets, or use `trust remove` to keep none.';
      throw new UsageError('Retiring a key lists the sheets that stay good, and there is no sheets/ here.', { hint });
    }
    const { name, retired } = retireTrustedKey(trust, key, sheets ?? ['sheets'], { onSetAside: fail });
    say(
      `${trust} lists ${name} as retired, keeping ${count(retired.keeps.size, 'signature')} on runs, reviews and sheets.`,
    );
  },
});

const remove = command({
  usage: 'remove <key>',
  describe: 'Take a key out of a trust file. Nothing that it signed stays good',
  positionals: LISTED_KEY,
  flags: TRUST_FLAG,
  async run({ key, trust }) {
    await checkNotInLeague(trust, key, 'remove');
    const { name } = (await import('../sign/trust.js')).removeTrustedKey(trust, key);
    say(`${trust} no longer lists ${name}. Publish your reports again.`);
  },
});

export const trustCommand: CommandModule = {
  command: 'trust',
  describe: 'Keep a file of trusted keys',
  builder: (parser) =>
    parser.command([add, show, retire, remove]).demandCommand(1, 'Give a command: trust add, list, retire or remove.'),
  handler() {},
};
