import type { Via } from '../record/connections/table.js';
import type { RecordedInLeague } from '../record/league/attempt.js';
import type { Recorded, RecordOptions } from '../record/record.js';
import { command, list, needed, number, REVEAL_FLAG, SIGNER_FLAGS, text, toggle } from './flags.js';
import { EXIT, fail, notice } from './output.js';
import { describeEpisode, RUN_FLAGS, readPace, saveTrialsOnSignal, sayHowToResume, sayRecorded } from './recording.js';

export const recordCommand = command({
  usage: 'record',
  describe: 'Play games with an agent, and write a sealed run',
  flags: {
    agent: needed('A command, or builtin:solver, builtin:random or builtin:idle'),
    via: text('How the agent plays: stdio (default), x11 for a display of its own, or mcp'),
    out: needed("The run's folder"),
    ...RUN_FLAGS,
    meter: text("Count the agent's requests through a proxy: openai, anthropic or gemini, with =URL for another host"),
    jobs: number('How many episodes to play at once (default: 1, or one for each core with a built-in agent)'),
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
    const [{ record }] = await Promise.all([import('../record/record.js'), sayHowToResume()]);
    const options: RecordOptions = {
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
      onTrial: saveTrialsOnSignal(),
      onBegin: args.agent.startsWith('builtin:') ? undefined : (id) => notice(`Playing ${id}.`),
      onEpisode: (episode, done, total) => notice(`[${done}/${total}] ${describeEpisode(episode)}`),
    };
    const { league } = args;
    const recording: Promise<Recorded | RecordedInLeague> = league
      ? (await import('../record/league/record.js')).recordInLeague({ ...options, league })
      : record(options);
    const recorded = await recording.catch(async (error: unknown) => {
      if (!(error instanceof (await import('../record/episode.js')).EpisodeLeftOpen)) throw error;
      fail(error, EXIT.noScore);
    });
    if (recorded) sayRecorded(recorded);
  },
});
