import { UsageError } from '../model/errors.js';
import { defaultKeyPath } from '../sign/keys.js';
import { isWithin } from '../system/paths.js';
import type { AgentFunction } from './agent/agent.js';
import { agentEnvironment, type Launch, nameOfCommand } from './agent/launch.js';
import { openLedger } from './agent/ledger.js';
import { BUILT_IN_AGENTS, type BuiltInAgent } from './built-in.js';
import { type End, isHeldOut, type RecordedEpisode, recordEpisode, type Sitting, shownId } from './episode.js';
import { liveEngine } from './fixtures.js';
import { type Fixture, type Lines, Match } from './match.js';
import type { Entrant, OpenRun } from './open-run.js';
import { pastOf, restore } from './past.js';
import type { LiveJob, Played } from './play-live.js';
import type { RecordOptions } from './record.js';
import type { Tables } from './tables.js';

const START_SECONDS = 30;
const SHOWN_ERROR_LINES = 10;

/** One kind of agent, and how its episodes are recorded. */
export interface Player extends Entrant {
  kind: 'built-in' | 'command' | 'function';
  record(run: OpenRun, fixture: Fixture, tables: Tables): Promise<RecordedEpisode>;
}

function builtInPlayer(agent: BuiltInAgent, options: RecordOptions): Player {
  if (options.witnessed)
    throw new UsageError("--witnessed is refused for a built-in agent, which sees the game's state.");
  return {
    kind: 'built-in',
    identity: `builtin:${agent}`,
    defaultName: agent,
    async check({ engine, game, seed, limitTicks }) {
      if (agent !== 'solver' || (await liveEngine(engine, options.engine)).start(game, seed, limitTicks).solve) return;
      throw new UsageError(`The ${engine} engine has no solver for ${game}.`);
    },
    record: (run, fixture, tables) =>
      recordEpisode(run, fixture, async ({ episode, journal, resumed }) => {
        const { lines, claim } = await tables.simulate({
          fixture,
          agent,
          pace: run.pace,
          runId: run.writer.manifest.id,
        });
        if (resumed) episode.interrupted({ tick: Math.min(pastOf(journal.logged, episode.id).tick, claim.ticks) });
        journal.catchUp(lines);
        return { origin: 'simulated', ended: { how: 'game-over' }, replay: claim, wallSeconds: null };
      }),
  };
}

/** Brings the logs level with each other and discloses a resume, all before the agent sees anything. */
async function prepare(run: OpenRun, fixture: Fixture, { episode, journal, resumed }: Sitting): Promise<LiveJob> {
  const past = pastOf(journal.logged, episode.id);
  const match = new Match(await liveEngine(fixture.engine, run.engine), fixture);
  restore(match, past, run.pace);
  journal.catchUp(match.takeLines());
  if (resumed) episode.interrupted({ tick: match.tick });
  return { fixture, past, pace: run.pace, timeouts: run.writer.manifest.timeouts ?? {} };
}

const endOf = ({ ended, claim, wallSeconds }: Played): End => ({ origin: 'live', ended, replay: claim, wallSeconds });

function functionPlayer(agent: AgentFunction): Player {
  return {
    kind: 'function',
    identity: 'a function',
    defaultName: 'agent',
    record: (run, fixture, tables) =>
      recordEpisode(run, fixture, async (sitting) =>
        endOf(await tables.play(await prepare(run, fixture, sitting), agent, sitting.journal.add)),
      ),
  };
}

function commandPlayer(command: string, options: RecordOptions): Player {
  const { out, key = defaultKeyPath(), startTimeout: startSeconds = START_SECONDS, onNotice = () => {} } = options;
  if (command === '') throw new UsageError('--agent may not be empty.');
  if (isWithin('.', out)) throw new UsageError('The agent starts in the current folder, so --out must be another one.');
  let env: Launch['env'] | undefined;

  async function play(run: OpenRun, fixture: Fixture, tables: Tables, sitting: Sitting): Promise<End> {
    const keyFile = typeof key === 'string' ? key : null;
    env ??= agentEnvironment(process.env, { run: out, keyFile, seeds: run.fixtures.map(({ seed }) => seed) });
    const job = await prepare(run, fixture, sitting);
    const ledger = openLedger((lines) => sitting.episode.append('requests.jsonl', lines));
    const tell = (line: string) => onNotice(`${shownId(run, fixture)}: ${line}`);
    const emit = (lines: Lines) => {
      ledger.drain();
      sitting.journal.add(lines);
    };
    try {
      const played = await tables.play(job, { command, env, ledger: ledger.path, startSeconds }, emit);
      const said = played.ended.cause && !isHeldOut(run, fixture) ? (played.said?.match(/\S.*/g) ?? []) : [];
      for (const line of said.slice(-SHOWN_ERROR_LINES)) tell(`the agent said: ${line}`);
      return endOf(played);
    } finally {
      const trouble = ledger.close();
      if (trouble) tell(`${trouble} The sheet will show a request of unknown cost.`);
    }
  }
  return {
    kind: 'command',
    identity: command,
    defaultName: nameOfCommand(command),
    record: (run, fixture, tables) => recordEpisode(run, fixture, (sitting) => play(run, fixture, tables, sitting)),
  };
}

/** @throws UsageError for an agent that cannot play with these options. */
export function playerOf(options: RecordOptions): Player {
  const { agent } = options;
  if (typeof agent === 'function') return functionPlayer(agent);
  if (!agent.startsWith('builtin:')) return commandPlayer(agent.trim(), options);
  const builtIn = BUILT_IN_AGENTS.find((name) => agent === `builtin:${name}`);
  if (builtIn) return builtInPlayer(builtIn, options);
  throw new UsageError(`There is no ${agent}. Use ${BUILT_IN_AGENTS.map((name) => `builtin:${name}`).join(', ')}.`);
}
