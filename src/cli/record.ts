import { UsageError } from '../model/errors.js';
import { command, list, needed, number, SIGNER_FLAGS, text } from './flags.js';
import { notice, say } from './output.js';

function paceOf({ clock, ticks }: { clock?: number; ticks?: number }): string | undefined {
  if (clock !== undefined && ticks !== undefined) throw new UsageError('Give --clock or --ticks, not both.');
  return clock !== undefined ? `clock:${clock}` : ticks !== undefined ? `ticks:${ticks}` : undefined;
}

export const recordCommand = command({
  usage: 'record',
  describe: 'Play games with an agent, and write a sealed run',
  flags: {
    agent: needed('builtin:solver, builtin:random or builtin:idle'),
    clock: number('Run the game at this many ticks a second, never waiting (1 to 60)'),
    ticks: number('Wait for the agent, then move this many ticks (1 to 60)'),
    out: needed("The run's folder"),
    rubric: text("A built-in rubric's name or a frozen rubric's file (default: arcade)"),
    games: list('Play only these games'),
    tags: list('Play only the games that have one of these tags'),
    seeds: list("Play these seeds, in place of the rubric's"),
    jobs: number('How many episodes to play at once'),
    ...SIGNER_FLAGS,
  },
  examples: [['$0 record --agent builtin:solver --clock 60 --out runs/clock60', 'Record the solver']],
  async run(args) {
    const { record } = await import('../record/record.js');
    const { out, episodes } = await record({
      ...args,
      pace: paceOf(args),
      onNotice: notice,
      onEpisode: ({ shown, outcome, ticks }, done, total) =>
        notice(`[${done}/${total}] ${shown}: ${outcome} at tick ${ticks}`),
    });
    say(`Recorded ${episodes.length} episodes in ${out}.`);
  },
});
