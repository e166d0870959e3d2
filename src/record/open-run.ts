import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { planOf } from '../formats/native/manifest.js';
import { RunWriter } from '../formats/native/write/run-writer.js';
import { textHider } from '../grade/secrets.js';
import { digestOf } from '../model/digest.js';
import type { LiveEngine } from '../model/engine.js';
import { TickproofError, UsageError } from '../model/errors.js';
import type { RunManifest } from '../model/generated/run.js';
import { type Pace, parsePace } from '../model/pace.js';
import type { Rubric } from '../model/rubric.js';
import { loadRubric, rubricNamedBy } from '../rubric/find.js';
import { secretsOfRubric } from '../rubric/secrets.js';
import { loadKey } from '../sign/keys.js';
import type { SigningKey } from '../sign/seal.js';
import { chooseCells, fixtureOf, type Selection } from './fixtures.js';
import type { Fixture } from './match.js';

export interface RunOptions extends Selection {
  /** The run's folder. */
  out: string;
  /** `clock:N` or `ticks:N`. A resume takes it from the run, and a rubric that allows only one gives it. */
  pace?: string;
  /** A built-in rubric's name, or a frozen rubric's file. The default is `arcade`. */
  rubric?: string;
  /** An engine of your own, which the rubric names. */
  engine?: LiveEngine;
  /** A key, or its file. The default is the user's own, made on first use. */
  key?: SigningKey | string;
  /** The run's id, 32 hex digits. The default is random. */
  id?: string;
  name?: string;
  model?: string;
  harness?: string;
  hardware?: string;
  witnessed?: boolean;
  /** Add a video of each episode, made from its replay. It needs ffmpeg. */
  video?: boolean;
  /** Go on with the run in `out`, if there is one. */
  resume?: boolean;
  onNotice?(notice: string): void;
}

/** Who plays, and on what terms. */
export interface Entrant {
  /** What a resume must give again, such as the command. Only its digest is kept. */
  identity: string;
  defaultName: string;
  timeouts?: RunManifest['timeouts'];
  /** Throws if this player cannot play a cell. It is called before anything is written. */
  check?(fixture: Fixture): Promise<void>;
}

export interface OpenRun {
  writer: RunWriter;
  rubric: Rubric;
  pace: Pace;
  fixtures: Fixture[];
  engine: LiveEngine | undefined;
}

/** Does some work, and keeps the rubric's held-out games out of its error messages. */
export async function discreetly<T>(rubric: Rubric, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof TickproofError)) throw error;
    throw new UsageError(textHider(secretsOfRubric(rubric))(error.message), { cause: error });
  }
}

const keyOf = ({ key, onNotice }: RunOptions) => (typeof key === 'object' ? key : loadKey(key, onNotice));
const agentDigest = (id: string, { identity }: Entrant) => digestOf(`${id} ${identity}`);

async function fixturesOf(rubric: Rubric, cells: RunManifest['cells'], options: RunOptions, entrant: Entrant) {
  const fixtures = await Promise.all(cells.map((cell) => fixtureOf(rubric, cell, options.engine)));
  for (const fixture of fixtures) await entrant.check?.(fixture);
  return fixtures;
}

async function checkVideoTools(wanted: boolean | undefined): Promise<void> {
  if (wanted) await (await import('../video/ffmpeg.js')).ffmpegVersion();
}

async function startRun(options: RunOptions, entrant: Entrant, rubric: Rubric): Promise<OpenRun> {
  const { out, name = entrant.defaultName, model, harness, hardware, witnessed = false, video = false } = options;
  const { timeouts } = entrant;
  const pace = options.pace ?? (rubric.paces?.length === 1 ? rubric.paces[0] : undefined);
  if (pace === undefined) {
    const lead = options.resume ? `There is no run in ${out} to go on with. To start one, give` : 'Give';
    throw new UsageError(`${lead} a pace: --clock N or --ticks N.`);
  }
  const parsed = parsePace(pace);
  if (rubric.paces && !rubric.paces.includes(pace)) {
    throw new UsageError(`The rubric ${rubric.name} does not allow ${pace}. It allows ${rubric.paces.join(', ')}.`);
  }
  if (timeouts?.totalSeconds !== undefined && parsed.mode === 'clock')
    throw new UsageError('--total-timeout is for --ticks. On a clock the game never waits, and ends by itself.');
  const agent = { name, model, harness, hardware };
  for (const [label, text] of Object.entries(agent)) {
    if (text === '' || [...(text ?? '')].length > 300) throw new UsageError(`--${label} takes 1 to 300 characters.`);
  }
  const cells = chooseCells(rubric, options);
  const fixtures = await fixturesOf(rubric, cells, options, entrant);
  await checkVideoTools(video);
  const { id = randomBytes(16).toString('hex') } = options;
  const recording = { agent: agentDigest(id, entrant), video };
  const plan = { id, agent, pace, ...planOf(rubric), cells, witnessed, recording, timeouts };
  const writer = await RunWriter.create(out, plan, keyOf(options));
  return { writer, rubric, pace: parsed, fixtures, engine: options.engine };
}

/** Whatever a resume gives again must be what the run began with. */
function checkUnchanged(manifest: RunManifest, options: RunOptions, entrant: Entrant, rubric: Rubric): void {
  const selects = options.games ?? options.tags ?? options.seeds;
  const terms: [what: string, given: unknown, sealed: unknown][] = [
    ['another agent', agentDigest(manifest.id, entrant), manifest.recording?.agent],
    [`another pace, ${manifest.pace}`, options.pace, manifest.pace],
    [`another rubric, ${manifest.rubric.name} (${manifest.rubric.digest})`, rubric.digest, manifest.rubric.digest],
    ['other games or seeds', selects && chooseCells(rubric, options), manifest.cells],
    ['another --idle-timeout', entrant.timeouts?.idleSeconds, manifest.timeouts?.idleSeconds],
    ['another --total-timeout', entrant.timeouts?.totalSeconds, manifest.timeouts?.totalSeconds],
    [manifest.witnessed ? '--witnessed' : 'no --witnessed', options.witnessed, manifest.witnessed],
    [manifest.recording?.video ? '--video' : 'no --video', options.video, manifest.recording?.video],
    ['another id', options.id, manifest.id],
    ...(['name', 'model', 'harness', 'hardware'] as const).map((label): [string, unknown, unknown] => [
      `another --${label}`,
      options[label],
      manifest.agent[label],
    ]),
  ];
  const changed = terms.find(([, given, sealed]) => given !== undefined && !isDeepStrictEqual(given, sealed));
  if (changed) throw new UsageError(`Cannot go on with ${options.out}: it was started with ${changed[0]}.`);
}

async function resumeRun(options: RunOptions, entrant: Entrant, given: Rubric | undefined): Promise<OpenRun> {
  const writer = await RunWriter.open(options.out, keyOf(options));
  const { manifest } = writer;
  if (!manifest.recording || manifest.pace === null) throw new UsageError(`${options.out} was not made by \`record\`.`);
  const rubric = given ?? rubricNamedBy(manifest.rubric)?.rubric;
  if (!rubric) {
    throw new UsageError(
      `The rubric of ${options.out}, ${manifest.rubric.name}, is not built in. Give its file as --rubric.`,
    );
  }
  checkUnchanged(manifest, options, entrant, rubric);
  const fixtures = await fixturesOf(rubric, manifest.cells, options, entrant);
  await checkVideoTools(manifest.recording.video);
  return { writer, rubric, pace: parsePace(manifest.pace), fixtures, engine: options.engine };
}

/** Starts a run, or takes one up again. @throws UsageError, before a new run has any file. */
export async function openRun(options: RunOptions, entrant: Entrant): Promise<OpenRun> {
  const { rubric } = loadRubric(options.rubric ?? 'arcade');
  const goesOn = options.resume && RunWriter.exists(options.out);
  const given = options.rubric === undefined ? undefined : rubric;
  return discreetly(rubric, () => (goesOn ? resumeRun(options, entrant, given) : startRun(options, entrant, rubric)));
}
