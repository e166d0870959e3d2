import { basename, delimiter, isAbsolute, resolve } from 'node:path';
import pLimit from 'p-limit';
import {
  DEFAULT_TICKS_PER_SECOND,
  type Engine,
  type EngineSettings,
  type ReplayRequest,
  type ReplayResult,
  type ReplayWants,
} from '../model/engine.js';
import { ProblemError, UnscoredError } from '../model/errors.js';
import { SHEET_HINTS } from '../model/hints.js';
import { LIMITS } from '../model/limits.js';
import { packagePath } from '../system/home.js';
import { beginningsOf, firstDifference } from './confirm.js';
import { type EngineChild, type EngineCommand, startEngineChild } from './engine-child.js';
import { type ReadyEngine, readHello, requestReplay } from './protocol.js';

/** How long an idle engine has to tidy up and exit, once its input has closed. */
const GRACE_MS = 2000;

/** An engine in another process, which is started on first use and kept. It replays one episode at a time. */
function processEngine(name: string, command: EngineCommand, timeoutSeconds: number = LIMITS.engineSeconds): Engine {
  const inTurn = pLimit(1);
  let child: EngineChild | undefined;
  let ready: ReadyEngine | undefined;
  let unusable: UnscoredError | undefined;

  async function retire(graceMs: number): Promise<void> {
    const last = child;
    child = undefined;
    ready = undefined;
    await last?.stop(graceMs);
  }

  async function start(): Promise<ReadyEngine> {
    if (unusable) throw unusable;
    child = startEngineChild(name, command, timeoutSeconds);
    try {
      return await readHello(name, child);
    } catch (error) {
      if (error instanceof UnscoredError && error.problem.code !== 'engine-failed') unusable = error;
      throw error;
    }
  }

  async function replay(request: ReplayRequest, wants: ReplayWants): Promise<ReplayResult> {
    if (wants.fresh || child?.ended) await retire(GRACE_MS);
    const isReused = ready !== undefined;
    let answer: Awaited<ReturnType<typeof requestReplay>>;
    try {
      ready ??= await start();
      answer = await requestReplay(ready, request, wants);
    } catch (error) {
      const diedOnReuse = isReused && child?.ended;
      await retire(0);
      // Which episodes share a process depends on the number of jobs, and a sheet may not. Frames cannot be taken back.
      if (diedOnReuse && !wants.frames) return replay(request, wants);
      throw error;
    }
    if (!(answer instanceof ProblemError)) return answer;
    if (answer.problem.code === 'engine-failed') await retire(GRACE_MS);
    throw answer;
  }

  async function replayInStages(request: ReplayRequest, wants: ReplayWants): Promise<ReplayResult> {
    const { expected } = wants;
    if (!expected || wants.frames) return replay(request, wants);
    for (const beginning of beginningsOf(request)) {
      const result = await replay(beginning, wants);
      if (firstDifference(expected, result.digests ?? []) !== null) return result;
    }
    return replay(request, wants);
  }

  return {
    ticksPerSecond: DEFAULT_TICKS_PER_SECOND,
    replay: (request, wants) => inTurn(replayInStages, request, wants),
    close() {
      unusable = new UnscoredError('engine-failed', `The ${name} engine was closed.`);
      return retire(inTurn.activeCount > 0 ? 0 : GRACE_MS);
    },
  };
}

/** A command that the operator gave. The shell runs it, in the current folder. */
export function commandEngine(name: string, command: string, settings: EngineSettings): Engine {
  const ifAbsent = {
    message: `The command of the ${name} engine could not be run.`,
    hint: SHEET_HINTS.badEngineCommand(name),
  };
  return processEngine(name, { program: command, ifAbsent }, settings.timeoutSeconds);
}

/** An empty entry and `.` both mean the current folder, which may be a stranger's evidence. */
function importPath(inherited = ''): string {
  const isCurrent = (entry: string) => !isAbsolute(entry) && resolve(entry) === resolve();
  const kept = inherited.split(delimiter).flatMap((entry) => (isCurrent(entry) ? [] : resolve(entry)));
  // Under PYTHONSAFEPATH, Python does not look beside its script.
  return [packagePath('adapters'), ...kept].join(delimiter);
}

/**
 * Runs `adapters/<name>_engine.py` with the operator's Python, away from the current folder. So the variables in
 * `pathVariables`, by which its module finds files, are made absolute.
 */
export function pythonEngine(name: string, settings: EngineSettings, pathVariables: string[] = []): Engine {
  const { python, timeoutSeconds } = settings;
  const paths = pathVariables.flatMap((each) => (process.env[each] ? [[each, resolve(process.env[each])]] : []));
  const program = basename(python) === python ? python : resolve(python);
  const command = {
    program,
    args: ['-B', packagePath('adapters', `${name}_engine.py`)],
    env: { ...process.env, ...Object.fromEntries(paths), PYTHONPATH: importPath(process.env.PYTHONPATH) },
    inScratch: true,
    ifAbsent: { message: 'Python could not be run.', hint: SHEET_HINTS.noPython(name) },
  };
  return processEngine(name, command, timeoutSeconds);
}
