import type { CommandModule } from 'yargs';
import { formatJson } from '../model/json.js';
import { cellsOf, type Rubric } from '../model/rubric.js';
import { count } from '../model/wording.js';
import { command, ENGINE_FLAGS, engineOptions, needed, text } from './flags.js';
import { notice, print, say } from './output.js';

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

export const rubricCommand: CommandModule = {
  command: 'rubric',
  describe: 'List, show, freeze or derive rubrics',
  builder: (parser) =>
    parser.command([list, show, freeze, derive]).demandCommand(1, 'Give a command: list, show, freeze or derive.'),
  handler() {},
};
