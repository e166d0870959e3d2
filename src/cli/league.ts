import type { CommandModule } from 'yargs';
import { command, ENGINE_FLAGS, engineOptions, needed, neededList, number, text } from './flags.js';
import { notice, say } from './output.js';

const DIR = { dir: needed("The league's folder") } as const;
const DB_FLAG = { db: text("A PostgreSQL URL (default: what the league's settings say, or SQLite)") } as const;

const init = command({
  usage: 'init <dir>',
  describe: 'Make a league: its key, its database and its trust file',
  positionals: DIR,
  flags: { rubric: neededList("Its rubrics: built-in names or frozen rubrics' files"), ...DB_FLAG },
  async run({ dir, rubric, db }) {
    const { initLeague } = await import('../league/folder.js');
    const { fingerprintOf } = await import('../sign/public-key.js');
    const { publicKey, trustFile, withFixedSeeds } = await initLeague(dir, rubric, { db });
    say(`Made a league in ${dir}, with the key ${fingerprintOf(publicKey)}.`);
    for (const name of withFixedSeeds)
      notice(`The rubric ${name} has fixed seeds, so no attempt under it can be official.`);
    say(`Anyone can check its runs with ${trustFile}.`);
  },
});

const admit = command({
  usage: 'admit <dir> <key>',
  describe: 'Let a key write to a league',
  positionals: { ...DIR, key: needed("The key's .pub file") },
  flags: {
    name: needed('Whose key it is'),
    role: { ...text('What it may do'), choices: ['entrant', 'reviewer'], default: 'entrant' },
    ...DB_FLAG,
  },
  async run({ dir, key, name, role, db }) {
    const [{ withLeague }, entrants] = await Promise.all([
      import('../league/folder.js'),
      import('../league/entrants.js'),
    ]);
    const { id } = await withLeague(dir, { db }, (league) => entrants.admit(league, key, name, role));
    say(`Admitted the ${role} ${name}, with the key ${id}.`);
  },
});

const suspension = (name: string, describe: string, suspended: boolean) =>
  command({
    usage: `${name} <dir> <entrant>`,
    describe,
    positionals: { ...DIR, entrant: needed("Their name, or their key's fingerprint") },
    flags: DB_FLAG,
    async run({ dir, entrant, db }) {
      const { withLeague } = await import('../league/folder.js');
      const { setSuspended } = await import('../league/entrants.js');
      const changed = await withLeague(dir, { db }, (league) => setSuspended(league, entrant, suspended));
      say(`${changed.name} is ${suspended ? 'suspended' : 'no longer suspended'}.`);
    },
  });

const serve = command({
  usage: 'serve <dir>',
  describe: 'Serve a league, until stopped',
  positionals: DIR,
  flags: {
    port: number('The port to listen on, or 0 for any that is free (default: 8420)'),
    host: text('The address to listen on (default: 127.0.0.1)'),
    ...DB_FLAG,
    ...ENGINE_FLAGS,
  },
  async run(args) {
    const [{ withLeague }, { serveLeague }] = await Promise.all([
      import('../league/folder.js'),
      import('../league/server.js'),
    ]);
    const { dir, db, port, host } = args;
    await withLeague(dir, { db }, async (league) => {
      const stopped = new Promise((stop) => process.on('SIGINT', stop).on('SIGTERM', stop));
      const server = await serveLeague(league, { ...engineOptions(args), port, host, log: process.stderr });
      say(`The league is at ${server.url}`);
      await stopped;
      await server.close();
    });
  },
});

const COMMANDS = [
  init,
  admit,
  suspension('suspend', "Refuse an entrant's requests. Their runs stay", true),
  suspension('reinstate', 'End a suspension', false),
  serve,
];

export const leagueCommand: CommandModule = {
  command: 'league',
  describe: 'Run a league, where strangers earn official ranks',
  builder: (parser) =>
    parser.command(COMMANDS).demandCommand(1, 'Give a command, such as league init or league serve.'),
  handler() {},
};
