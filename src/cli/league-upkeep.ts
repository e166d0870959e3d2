import { count } from '../model/wording.js';
import { command, needed, text } from './flags.js';
import { say } from './output.js';

export const DIR = { dir: needed("The league's folder") } as const;

export const PLACE_FLAGS = {
  db: text("A PostgreSQL URL (default: what the league's settings say, or SQLite)"),
  store: text('s3://BUCKET[/PREFIX][?endpoint=URL&region=NAME] (default: what its settings say, or a folder)'),
} as const;

const addRubric = command({
  usage: 'add-rubric <dir> <rubric>',
  describe: 'Add a rubric, or a new version of one',
  positionals: { ...DIR, rubric: needed("A built-in name or a frozen rubric's file") },
  flags: PLACE_FLAGS,
  async run({ dir, rubric, db, store }) {
    const [{ withLeague }, rubrics, { loadRubric }] = await Promise.all([
      import('../league/folder.js'),
      import('../league/rubrics.js'),
      import('../rubric/find.js'),
    ]);
    const loaded = loadRubric(rubric);
    await withLeague(dir, { db, store }, (league) => rubrics.addRubric(league, loaded));
    say(`The league has ${loaded.rubric.name} ${loaded.rubric.version}, ${loaded.rubric.digest}.`);
    say('`tickproof league regrade --rubric NAME` grades stored runs under it.');
  },
});

const regrade = command({
  usage: 'regrade <dir>',
  describe: 'Have stored runs verified again',
  positionals: DIR,
  flags: {
    rubric: text('Grade the runs that came in under this name by its latest version (default: make each sheet again)'),
    from: text('With --rubric: grade the runs that came in under this other name'),
    run: text("Only this run, by its id or its page's address"),
    ...PLACE_FLAGS,
  },
  async run({ dir, rubric, from, run, db, store }) {
    const [{ withLeague }, grading] = await Promise.all([
      import('../league/folder.js'),
      import('../league/grading/regrade.js'),
    ]);
    const sheets = await withLeague(dir, { db, store }, (league) => grading.regrade(league, { rubric, from, run }));
    say(`The league's servers will make ${count(sheets, 'sheet')}.`);
  },
});

const withdraw = command({
  usage: 'withdraw <dir> <run>',
  describe: 'Take a submission off the board, and stop verifying it',
  positionals: { ...DIR, run: needed("Its id, or its page's address") },
  flags: PLACE_FLAGS,
  async run({ dir, run, db, store }) {
    const [{ withLeague }, { withdrawSubmission }] = await Promise.all([
      import('../league/folder.js'),
      import('../league/grading/withdraw.js'),
    ]);
    const id = await withLeague(dir, { db, store }, (league) => withdrawSubmission(league, run));
    say(`Withdrew the run ${id}. \`tickproof league regrade --run ID\` takes it back.`);
  },
});

const backup = command({
  usage: 'backup <dir> <to>',
  describe: 'Copy all of a league, which may be running',
  positionals: { ...DIR, to: needed('A new folder') },
  flags: PLACE_FLAGS,
  async run({ dir, to, db, store }) {
    const [{ withLeague }, { backUp }] = await Promise.all([
      import('../league/folder.js'),
      import('../league/backup/back-up.js'),
    ]);
    const { files } = await withLeague(dir, { db, store }, (league) => backUp(league, to));
    say(
      `Wrote ${count(Object.keys(files).length, 'file')} to ${to}. They hold the league's key, so keep them private.`,
    );
  },
});

const restore = command({
  usage: 'restore <backup> <dir>',
  describe: 'Make a league from a backup',
  positionals: { backup: needed("The backup's folder"), dir: needed('A new folder for the league') },
  flags: {
    db: text('The URL of an empty PostgreSQL database (default: SQLite)'),
    store: text('s3://BUCKET[/PREFIX][?endpoint=URL&region=NAME] (default: a folder)'),
  },
  async run({ backup: from, dir, db, store }) {
    const { madeAt } = await (await import('../league/backup/restore.js')).restore(from, dir, { db, store });
    say(`${dir} has the league as it was at ${madeAt}.`);
  },
});

export const UPKEEP_COMMANDS = [addRubric, regrade, withdraw, backup, restore];
