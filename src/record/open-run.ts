import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { RunWriter } from '../formats/native/write/run-writer.js';
import { seedKind } from '../grade/fair-play.js';
import type { Cell } from '../model/cell.js';
import { cellKey } from '../model/cell.js';
import { DESKTOP_PACE, isHosted } from '../model/desktop.js';
import { digestOf } from '../model/digest.js';
import { drawSeeds } from '../model/draw.js';
import type { LiveEngine } from '../model/engine.js';
import { type OptionNamer, UsageError, worded } from '../model/errors.js';
import type { Isolation, RunManifest } from '../model/generated/run.js';
import { formatPace, type Pace, parsePace } from '../model/pace.js';
import { aliasOf, isUndrawn, type Rubric, rulesOf } from '../model/rubric.js';
import { revealing, withholding } from '../model/withheld.js';
import { loadRubric, rubricNamedBy } from '../rubric/find.js';
import type { RubricSource } from '../rubric/source.js';
import { loadKey } from '../sign/keys.js';
import { secretPaths } from './agent/secrets.js';
import { chooseCells, type Selection } from './cells.js';
import type { OnTrial } from './hosts/host.js';
import { type CellSpec, planCell } from './hosts/table.js';
import { changedOption, makeRunPlan, type SetUpOptions } from './set-up.js';

export interface RunOptions extends SetUpOptions, Selection {
  /** `clock:N` or `ticks:N`. A resume takes it from the run, and a rubric that allows only one gives it. */
  pace?: string;
  /** A built-in rubric's name, or a frozen rubric or its file. The default is `arcade`. */
  rubric?: RubricSource;
  /** An engine of your own, which the rubric names. */
  engine?: LiveEngine;
  /** The run's id, 32 hex digits. The default is random. */
  id?: string;
  /** Add a video of each episode, made from its replay. It needs ffmpeg. */
  video?: boolean;
  /** Go on with the run in `out`, if there is one. */
  resume?: boolean;
  onTrial?: OnTrial;
}

/** What a run must know of whoever plays it. */
export interface PlayerInfo {
  /** What a resume must give again, such as the command. Only its digest is kept. */
  identity: string;
  defaultName: string;
  timeouts?: RunManifest['timeouts'];
  /** The provider whose requests are metered. */
  meter?: string;
  /**
   * Prepares what the player will run in, before anything is written, and says what that is.
   * @throws UsageError if it `mustIsolate` and cannot.
   */
  isolate?(rubric: Rubric, mustIsolate: boolean): Promise<Isolation | undefined>;
  /** Throws if this player cannot play a cell. It is called before anything is written. */
  check?(spec: CellSpec): Promise<void>;
}

/** A run that is being recorded. */
export interface ActiveRun {
  writer: RunWriter;
  rubric: Rubric;
  pace: Pace;
  specs: CellSpec[];
  engine: LiveEngine | undefined;
  /** The paths that no sandbox may show. */
  secrets: string[];
  onTrial?: OnTrial;
}

const agentDigest = (id: string, { identity }: PlayerInfo) => digestOf(`${id} ${identity}`);

/** @throws UsageError unless every cell can be played, and filmed if the run has video. */
async function planCells(
  rubric: Rubric,
  run: Pick<RunManifest, 'cells' | 'recording'>,
  player: PlayerInfo,
  own?: LiveEngine,
) {
  const specs = await Promise.all(run.cells.map((cell) => planCell(rubric, cell, own)));
  for (const spec of specs) await withholding(aliasOf(rubric, spec.game), () => player.check?.(spec));
  if (run.recording?.video) await (await import('../video/ffmpeg.js')).ffmpegVersion();
  return specs;
}

/** The pace that is given, or a desktop's own where no game can take another. @throws UsageError */
export function paceFor(cells: readonly Cell[], rubric: Rubric, { pace, onNotice }: RunOptions): string | undefined {
  if (!cells.every(({ game }) => isHosted(rulesOf(rubric, game)))) return pace;
  const own = formatPace(DESKTOP_PACE);
  if (pace === undefined || pace === own) return own;
  if (parsePace(pace).mode === 'ticks') {
    throw new UsageError('A desktop game keeps its own time, and cannot wait for turns.', { hint: 'Give no pace.' });
  }
  onNotice?.(`A desktop game keeps its own time, so the run's pace is ${own}.`);
  return own;
}

export function choosePace(
  { pace: given, resume, out }: RunOptions,
  { timeouts }: Pick<PlayerInfo, 'timeouts'>,
  rubric: Rubric,
): string {
  const pace = given ?? (rubric.paces?.length === 1 ? rubric.paces[0] : undefined);
  if (pace === undefined) {
    if (!resume) throw new UsageError((option) => `Give a pace: ${option('pace')}.`);
    const hint = (option: OptionNamer) => `To start one, give a pace: ${option('pace')}.`;
    throw new UsageError(`There is no run in ${out} to go on with.`, { code: 'not-found', hint });
  }
  const { mode } = parsePace(pace);
  if (rubric.paces && !rubric.paces.includes(pace)) {
    const hint = `It allows ${rubric.paces.join(', ')}.`;
    throw new UsageError(`The rubric ${rubric.name} does not allow ${pace}.`, { hint });
  }
  if (timeouts?.totalSeconds !== undefined && mode === 'clock') {
    throw new UsageError(
      (option) => `${option('totalTimeout')} is for tick mode. On a clock the game never waits, and ends by itself.`,
    );
  }
  return pace;
}

async function startRun(options: RunOptions, player: PlayerInfo, rubric: Rubric): Promise<ActiveRun> {
  const { out, engine, video = false, id = randomBytes(16).toString('hex') } = options;
  const cells = chooseCells(rubric, options);
  const pace = choosePace({ ...options, pace: paceFor(cells, rubric, options) }, player, rubric);
  const plan = {
    id,
    ...makeRunPlan(options, rubric, { defaultName: player.defaultName, pace, cells }),
    recording: { agent: agentDigest(id, player), video, meter: player.meter },
    timeouts: player.timeouts,
    isolation: await player.isolate?.(rubric, options.witnessed === true),
  };
  const specs = await planCells(rubric, plan, player, engine);
  if (options.seeds && seedKind(rubric) === 'drawn') {
    options.onNotice?.(
      `The rubric ${rubric.name} draws its seeds, so chosen ones are practice, and fill none of its cells.`,
    );
  }
  const key = loadKey(options.key, options.onNotice);
  const hasTrials = specs.some(({ host }) => host === 'desktop');
  const command = hasTrials ? digestOf(`${key.publicKey} ${player.identity}`) : undefined;
  const writer = await RunWriter.create(out, { ...plan, recording: { ...plan.recording, command } }, key);
  return { writer, rubric, pace: parsePace(pace), specs, engine, secrets: secretPaths(options, rubric) };
}

/** Says what the run began with, where a resume gives something else. */
function describeChange(manifest: RunManifest, options: RunOptions, player: PlayerInfo, rubric: Rubric) {
  const differs = (given: unknown, sealed: unknown) => given !== undefined && !isDeepStrictEqual(given, sealed);
  const another = (name: string) => (option: OptionNamer) => `another ${option(name)}`;
  const toggled = (name: string, wasOn?: boolean) => (option: OptionNamer) => `${wasOn ? '' : 'no '}${option(name)}`;
  const selects = options.games ?? options.tags ?? options.seeds ?? options.trials;
  const shared = changedOption(manifest, options, rubric);
  if (agentDigest(manifest.id, player) !== manifest.recording?.agent) return 'another agent';
  if (differs(paceFor(manifest.cells, rubric, options), manifest.pace)) return `another pace, ${manifest.pace}`;
  if (shared === 'rubric') return `another rubric, ${manifest.rubric.name} (${manifest.rubric.digest})`;
  const chosen = selects && drawSeeds(chooseCells(rubric, options), (cell) => isUndrawn(rubric, cell), manifest.draw);
  // A run of release 0.1.0 lists its held-out games in another order.
  if (differs(chosen?.cells.map(cellKey).sort(), manifest.cells.map(cellKey).sort())) return 'other games or seeds';
  if (differs(player.timeouts?.idleSeconds, manifest.timeouts?.idleSeconds)) return another('idleTimeout');
  if (differs(player.timeouts?.totalSeconds, manifest.timeouts?.totalSeconds)) return another('totalTimeout');
  if (shared === 'witnessed') return toggled(shared, manifest.witnessed);
  if (differs(options.video, manifest.recording.video)) return toggled('video', manifest.recording.video);
  const { meter } = manifest.recording;
  if (player.meter !== meter)
    return (option: OptionNamer) => (meter ? `${option('meter')} ${meter}` : `no ${option('meter')}`);
  if (differs(options.id, manifest.id)) return 'another id';
  return shared && another(shared);
}

async function resumeRun(options: RunOptions, player: PlayerInfo, given: Rubric | undefined): Promise<ActiveRun> {
  const { out, engine } = options;
  const writer = await RunWriter.open(out, loadKey(options.key, options.onNotice));
  const { manifest } = writer;
  if (!manifest.recording || manifest.pace === null) {
    throw new UsageError(`${out} was not made by \`record\`.`, { code: 'conflict' });
  }
  const rubric = given ?? rubricNamedBy(manifest.rubric)?.rubric;
  if (!rubric) {
    throw new UsageError(`The rubric of ${out}, ${manifest.rubric.name}, is not built in.`, {
      code: 'not-found',
      hint: (option) => `Give its file as ${option('rubric')}.`,
    });
  }
  const change = describeChange(manifest, options, player, rubric);
  if (change) {
    const message = (option: OptionNamer) => `Cannot go on with ${out}: it was started with ${worded(change, option)}.`;
    throw new UsageError(message, { code: 'conflict' });
  }
  // The run says whether to isolate, since a resume need not give the option again.
  if ((await player.isolate?.(rubric, manifest.isolation !== undefined)) !== manifest.isolation) {
    throw new UsageError(`Cannot go on with ${out}: its agent ran in ${manifest.isolation}.`, { code: 'conflict' });
  }
  const specs = await planCells(rubric, manifest, player, engine);
  return { writer, rubric, pace: parsePace(manifest.pace), specs, engine, secrets: secretPaths(options, rubric) };
}

/** Starts a run, or takes one up again. @throws UsageError, before a new run has any file. */
export async function openRun(options: RunOptions, player: PlayerInfo): Promise<ActiveRun> {
  const { rubric } = loadRubric(options.rubric ?? 'arcade');
  const goesOn = options.resume && RunWriter.exists(options.out);
  const given = options.rubric === undefined ? undefined : rubric;
  const open = () => (goesOn ? resumeRun(options, player, given) : startRun(options, player, rubric));
  return { ...(await revealing(options, open)), onTrial: options.onTrial };
}
