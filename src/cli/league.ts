import type { CommandModule } from 'yargs';
import type { Revocation } from '../league/disputes/revoke.js';
import { count } from '../model/wording.js';
import { command, ENGINE_FLAGS, engineOptions, needed, neededList, number, text } from './flags.js';
import { DIR, PLACE_FLAGS, UPKEEP_COMMANDS } from './league-upkeep.js';
import { notice, say } from './output.js';

const init = command({
  usage: 'init <dir>',
  describe: 'Make a league: its key, its database and its trust file',
  positionals: DIR,
  flags: { rubric: neededList("Its rubrics: built-in names or frozen rubrics' files"), ...PLACE_FLAGS },
  async run({ dir, rubric, db, store }) {
    const { initLeague } = await import('../league/folder.js');
    const { fingerprintOf } = await import('../sign/public-key.js');
    const { publicKey, trustFile, withFixedSeeds } = await initLeague(dir, rubric, { db, store });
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
    ...PLACE_FLAGS,
  },
  async run({ dir, key, name, role, db, store }) {
    const [{ withLeague }, entrants] = await Promise.all([
      import('../league/folder.js'),
      import('../league/entrants.js'),
    ]);
    const { id } = await withLeague(dir, { db, store }, (league) => entrants.admit(league, key, name, role));
    say(`Admitted the ${role} ${name}, with the key ${id}.`);
  },
});

const suspension = (name: string, describe: string, suspended: boolean) =>
  command({
    usage: `${name} <dir> <entrant>`,
    describe,
    positionals: { ...DIR, entrant: needed("Their name, or their key's fingerprint") },
    flags: PLACE_FLAGS,
    async run({ dir, entrant, db, store }) {
      const { withLeague } = await import('../league/folder.js');
      const { setSuspended } = await import('../league/entrants.js');
      const changed = await withLeague(dir, { db, store }, (league) => setSuspended(league, entrant, suspended));
      say(`${changed.name} is ${suspended ? 'suspended' : 'no longer suspended'}.`);
    },
  });

const revocation = (name: string, describe: string, how: Revocation) =>
  command({
    usage: `${name} <dir> <reviewer>`,
    describe,
    positionals: { ...DIR, reviewer: needed("Their name, or their key's fingerprint") },
    flags: PLACE_FLAGS,
    async run({ dir, reviewer, db, store }) {
      const { withLeague } = await import('../league/folder.js');
      const { revokeReviewer } = await import('../league/disputes/revoke.js');
      const done = await withLeague(dir, { db, store }, (league) => revokeReviewer(league, reviewer, how));
      say(`${done.name} is ${how}, ${how === 'retired' ? 'keeping' : 'withdrawing'} ${count(done.reviews, 'review')}.`);
      if (done.disputes > 0) say(`Opened ${count(done.disputes, 'dispute')} again.`);
      if (done.sheets > 0) say(`The league's servers will make ${count(done.sheets, 'sheet')} again.`);
    },
  });

const serve = command({
  usage: 'serve <dir>',
  describe: 'Serve a league, until stopped',
  positionals: DIR,
  flags: {
    port: number('The port to listen on, or 0 for any that is free (default: 8420)'),
    host: text('The address to listen on (default: 127.0.0.1)'),
    ...PLACE_FLAGS,
    jobs: number('How many runs to verify at once (default: one for each core but one, or 8 with --queue)'),
    queue: text('The URL of a Redis server, to have `tickproof worker` processes check the episodes'),
    'queue-key': text('The file of the secret that the workers share (default: your own queue.key)'),
    ...ENGINE_FLAGS,
  },
  async run(args) {
    const [{ withLeague }, { serveLeague }] = await Promise.all([
      import('../league/folder.js'),
      import('../league/server.js'),
    ]);
    const { dir, db, store, port, host, jobs, queue } = args;
    await withLeague(dir, { db, store }, async (league) => {
      const stopped = new Promise((stop) => process.on('SIGINT', stop).on('SIGTERM', stop));
      const server = await serveLeague(league, {
        ...engineOptions(args),
        jobs,
        queue,
        queueKey: args['queue-key'],
        port,
        host,
        log: process.stderr,
      });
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
  revocation('retire', 'Trust a reviewer no further. Their reviews stand', 'retired'),
  revocation('remove', 'Take a reviewer out, and withdraw their reviews', 'removed'),
  serve,
  ...UPKEEP_COMMANDS,
];

export const leagueCommand: CommandModule = {
  command: 'league',
  describe: 'Run a league, where strangers earn official ranks',
  builder: (parser) =>
    parser.command(COMMANDS).demandCommand(1, 'Give a command, such as league init or league serve.'),
  handler() {},
};
