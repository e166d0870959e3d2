import type { CommandModule } from 'yargs';
import { formatJson } from '../model/json.js';
import { cellsOf, type Rubric } from '../model/rubric.js';
import { count } from '../model/wording.js';
import { jsonText } from '../report/text.js';
import { command, ENGINE_FLAGS, engineOptions, needed, number, list as several, text, toggle } from './flags.js';
import { EXIT, exitWith, flagName, notice, print, say, terminalStyle, VERDICT_EXITS } from './output.js';

function describeSize(rubric: Rubric): string {
  return `${count(Object.keys(rubric.games).length, 'game')}, ${count(cellsOf(rubric).length, 'cell')}`;
}

function sayFrozen(file: string, rubric: Rubric): void {
  say(`Froze ${file}: ${describeSize(rubric)}, ${rubric.digest}`);
}

const list = command({
  usage: 'list',
  describe: 'List the built-in rubrics',
  async run() {
    const { builtInRubrics } = await import('../rubric/find.js');
    for (const { rubric } of builtInRubrics()) {
      say(`${rubric.name.padEnd(12)}  version ${rubric.version}  ${describeSize(rubric).padEnd(19)}  ${rubric.digest}`);
    }
  },
});

const show = command({
  usage: 'show <rubric>',
  describe: 'Print a frozen rubric as JSON',
  positionals: { rubric: needed("A built-in rubric's name, or a file") },
  async run({ rubric }) {
    print(formatJson((await import('../rubric/find.js')).loadRubric(rubric).rubric));
  },
});

const freeze = command({
  usage: 'freeze <file>',
  describe: 'Check a rubric, pin its screenshots and write its digest into it',
  positionals: { file: needed("The rubric's file") },
  async run({ file }) {
    sayFrozen(file, await (await import('../rubric/freeze.js')).freezeRubric(file));
  },
});

const derive = command({
  usage: 'derive <run>',
  describe: 'Freeze a rubric with the games, seeds and time limit of a run',
  positionals: { run: needed('A run of any format') },
  flags: {
    out: needed("The new rubric's file"),
    rubric: text('The rubric to start from, where the run names one that is not built in'),
    name: text("The new rubric's name"),
    ...ENGINE_FLAGS,
  },
  async run(args) {
    const { deriveRubric } = await import('../derive/derive-rubric.js');
    const options = { ...engineOptions(args), rubric: args.rubric, name: args.name, onNotice: notice };
    sayFrozen(args.out, await deriveRubric(args.run, args.out, options));
  },
});

const tryOut = command({
  usage: 'try <file> <evidence>',
  describe: 'Grade a recording or a save under a rubric, frozen or not, and seal nothing',
  positionals: {
    file: needed("The rubric's file, or a built-in rubric's name"),
    evidence: needed("A recording, or a save's folder"),
  },
  flags: {
    game: text("The game's name in the rubric, where several could be meant"),
    'start-saves': text('The save as it was before play (default: no files)'),
    under: text("List only a save's values at or under this JSONPath"),
    containing: text('List only the values whose file, path or value has this text'),
    changed: toggle('List only the values that differ from --start-saves'),
    'most-values': number('How many values to list (default: 100)'),
    json: toggle('Print the result as JSON'),
  },
  examples: [
    ['$0 rubric try cup.json final.mp4', 'See what each screen and rung finds in a recording'],
    ['$0 rubric try minecraft world --containing pickaxe', 'Find the path of a value in a save'],
  ],
  async run(args) {
    const [{ tryRubric }, { triedText }] = await Promise.all([
      import('../author/try-rubric.js'),
      import('../author/tried-text.js'),
    ]);
    const options = { ...args, startSaves: args['start-saves'], mostValues: args['most-values'], onNotice: notice };
    const tried = await tryRubric(args.file, args.evidence, options);
    print(args.json ? jsonText(tried) : triedText(tried, terminalStyle(), flagName));
    exitWith(tried.refusal ? EXIT.wrongCall : VERDICT_EXITS[tried.verdict]);
  },
});

const edit = command({
  usage: 'edit <file> [recordings..]',
  describe: "Build a game's screens and ladder from a recording, in a browser",
  positionals: {
    file: needed("The rubric's file, which may be new"),
    recordings: several('Recordings to work from. The page can open more'),
  },
  flags: {
    game: text('The game to edit, or to add (default: the first that is graded from a recording)'),
    port: number('The port to listen on, on this machine alone (default: any that is free)'),
  },
  examples: [['$0 rubric edit cup.json win.mp4 loss.mp4', 'Make a rubric from two plays']],
  async run({ file, recordings, game, port }) {
    const { editRubric } = await import('../author/editor/edit-rubric.js');
    const onFrozen = (rubric: Rubric) => sayFrozen(file, rubric);
    say((await editRubric(file, { recordings, game, port, onFrozen, onNotice: notice })).url);
    notice('Open that address in a browser. Each change is saved as a draft, and Ctrl-C stops the editor.');
  },
});

export const rubricCommand: CommandModule = {
  command: 'rubric',
  describe: 'List, show, edit, try, freeze or derive rubrics',
  builder: (parser) =>
    parser
      .command([list, show, edit, tryOut, freeze, derive])
      .demandCommand(1, 'Give a command: list, show, edit, try, freeze or derive.'),
  handler() {},
};
