import { groupBy } from '../model/collections.js';
import { UsageError } from '../model/errors.js';
import type { Via } from '../record/connections/table.js';
import type { RecordedEpisode } from '../record/episode.js';
import { command, list, needed, number, REVEAL_FLAG, SIGNER_FLAGS, text, toggle } from './flags.js';
import { EXIT, exitWith, fail, notice, say } from './output.js';

function readPace({ clock, ticks }: { clock?: number; ticks?: number }): string | undefined {
  if (clock !== undefined && ticks !== undefined) throw new UsageError('Give --clock or --ticks, not both.');
  return clock !== undefined ? `clock:${clock}` : ticks !== undefined ? `ticks:${ticks}` : undefined;
}

function describeEpisode({ id, outcome, score, ticks, ended: { how, cause } }: RecordedEpisode): string {
  const what = how === 'game-over' ? outcome : how.replaceAll('-', ' ');
  const when = score === null ? '' : ` at tick ${ticks}`;
  const points = outcome === 'finished' ? `, with a score of ${Number(score?.toFixed(3))}` : '';
  return `${id}: ${what}${when}${points}.${cause ? ` ${cause}` : ''}`;
}

function tally(episodes: RecordedEpisode[]): string {
  const kindOf = ({ outcome, score }: RecordedEpisode) =>
    score === null ? 'not started' : outcome === 'unfinished' ? 'failed' : outcome;
  return [...groupBy(episodes, kindOf)].map(([kind, { length }]) => `${length} ${kind}`).join(', ');
}

export const recordCommand = command({
  usage: 'record',
  describe: 'Play games with an agent, and write a sealed run',
  flags: {
    agent: needed('A command, or builtin:solver, builtin:random or builtin:idle'),
    via: text('How the agent plays: stdio (default), x11 for a display of its own, or mcp'),
    clock: number('Run the game at this many ticks a second, never waiting (1 to 60)'),
    ticks: number('Wait for the agent, then move this many ticks (1 to 60)'),
    out: needed("The run's folder"),
    rubric: text("A built-in rubric's name or a frozen rubric's file (default: arcade)"),
    games: list('Play only these games'),
    tags: list('Play only the games that have one of these tags'),
    seeds: list("Play these seeds, in place of the rubric's"),
    video: toggle('Add a video of each episode (needs ffmpeg)'),
    meter: text("Count the agent's requests through a proxy: openai, anthropic or gemini, with =URL for another host"),
    jobs: number('How many episodes to play at once (default: 1, or one for each core with a built-in agent)'),
    resume: toggle('Go on with an interrupted run'),
    'idle-timeout': number('The most seconds that one answer may take'),
    'total-timeout': number('With --ticks, the most seconds that one episode may take'),
    'start-timeout': number('The most seconds that the agent may take to be ready (default: 30)'),
    ...SIGNER_FLAGS,
    ...REVEAL_FLAG,
    witnessed: toggle('Isolate the agent from the key, the run and the rubric, and state that you did'),
    'allow-read': list('More files and folders that a witnessed agent may read'),
    image: text('Run the agent in this container image'),
    'container-engine': text('podman or docker (default: the first that is installed)'),
    'pass-env': list('The names of the variables that the container gets'),
  },
  examples: [
    ['$0 record --agent builtin:solver --clock 60 --out runs/solver', 'Record the built-in solver'],
    ['$0 record --agent "python3 agent.py" --ticks 3 --out runs/mine', 'Record your own agent'],
    ['$0 record --via x11 --agent "harness {task}" --ticks 3 --out runs/desktop', 'Record a desktop agent'],
  ],
  async run(args) {
    const [{ record }, { onExit }] = await Promise.all([import('../record/record.js'), import('signal-exit')]);
    onExit((_, signal) => {
      if (signal) notice('Stopped. The same command with --resume goes on from here.');
    });
    const recorded = await record({
      ...args,
      via: args.via as Via | undefined,
      pace: readPace(args),
      idleTimeout: args['idle-timeout'],
      totalTimeout: args['total-timeout'],
      startTimeout: args['start-timeout'],
      allowRead: args['allow-read'],
      containerEngine: args['container-engine'],
      passEnv: args['pass-env'],
      onNotice: notice,
      onBegin: args.agent.startsWith('builtin:') ? undefined : (id) => notice(`Playing ${id}.`),
      onEpisode: (episode, done, total) => notice(`[${done}/${total}] ${describeEpisode(episode)}`),
    }).catch(async (error: unknown) => {
      if (!(error instanceof (await import('../record/episode.js')).EpisodeLeftOpen)) throw error;
      fail(error, EXIT.noScore);
    });
    if (!recorded) return;
    const { out, episodes } = recorded;
    say(`Recorded ${out}: ${tally(episodes)}.`);
    if (episodes.every(({ score }) => score !== null)) return notice('`tickproof verify` gives it a score sheet.');
    notice('Once the agent can start, --resume plays the cells that it missed.');
    exitWith(EXIT.noScore);
  },
});
