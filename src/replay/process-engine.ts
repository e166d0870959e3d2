import { delimiter, resolve } from 'node:path';
import pLimit from 'p-limit';
import type { Engine, EngineSettings, ReplayRequest, ReplayResult, ReplayWants } from '../model/engine.js';
import { ProblemError, UnscoredError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import { packagePath } from '../system/home.js';
import { type EngineChild, type Launch, startChild } from './engine-child.js';
import { converse, hearHello, type Speaker } from './protocol.js';

/** How long an idle engine has to tidy up and exit, once its input has closed. */
const GRACE_MS = 2000;

/** An engine in another process, which is started on first use and kept. It replays one episode at a time. */
export function processEngine(name: string, launch: Launch, timeoutSeconds: number = LIMITS.engineSeconds): Engine {
  const inTurn = pLimit(1);
  let child: EngineChild | undefined;
  let speaker: Speaker | undefined;
  let unusable: UnscoredError | undefined;

  async function retire(graceMs: number): Promise<void> {
    const last = child;
    [child, speaker] = [undefined, undefined];
    await last?.stop(graceMs);
  }

  async function start(): Promise<Speaker> {
    if (unusable) throw unusable;
    child = startChild(name, launch, timeoutSeconds);
    try {
      return await hearHello(name, child);
    } catch (error) {
      if (error instanceof UnscoredError && error.problem.code !== 'engine-failed') unusable = error;
      throw error;
    }
  }

  async function replay(request: ReplayRequest, wants: ReplayWants): Promise<ReplayResult> {
    if (wants.fresh || child?.ended) await retire(GRACE_MS);
    const isReused = speaker !== undefined;
    let answer: Awaited<ReturnType<typeof converse>>;
    try {
      speaker ??= await start();
      answer = await converse(speaker, request, wants);
    } catch (error) {
      const diedOnReuse = isReused && child?.ended;
      await retire(0);
      // Which episodes share a process depends on --jobs, and a sheet may not. Frames cannot be taken back.
      if (diedOnReuse && !wants.frames) return replay(request, wants);
      throw error;
    }
    if (!(answer instanceof ProblemError)) return answer;
    if (answer.problem.code === 'engine-failed') await retire(GRACE_MS);
    throw answer;
  }

  return {
    replay: (request, wants) => inTurn(replay, request, wants),
    close() {
      unusable = new UnscoredError('engine-failed', `The ${name} engine was closed.`);
      return retire(inTurn.activeCount > 0 ? 0 : GRACE_MS);
    },
  };
}

/** `--engine NAME=COMMAND`. The shell runs it, in the current folder. */
export function commandEngine(name: string, command: string, settings: EngineSettings): Engine {
  const ifAbsent = `The command of the ${name} engine could not be run. Check --engine ${name}=COMMAND.`;
  return processEngine(name, { argv: ['/bin/sh', '-c', command], ifAbsent }, settings.timeoutSeconds);
}

/** An empty entry and `.` both mean the current folder, which may be a stranger's evidence. */
function importPath(inherited = ''): string {
  const isCurrent = (entry: string) => !entry.startsWith('/') && resolve(entry) === resolve();
  const kept = inherited.split(delimiter).flatMap((entry) => (isCurrent(entry) ? [] : resolve(entry)));
  // Under PYTHONSAFEPATH, Python does not look beside its script.
  return [packagePath('adapters'), ...kept].join(delimiter);
}

/** Runs `adapters/<name>_engine.py` with the operator's Python, away from the current folder. */
export function pythonEngine(name: string, { python, timeoutSeconds }: EngineSettings): Engine {
  const launch = {
    argv: [python.includes('/') ? resolve(python) : python, '-B', packagePath('adapters', `${name}_engine.py`)],
    env: { ...process.env, PYTHONPATH: importPath(process.env.PYTHONPATH) },
    inScratch: true,
    ifAbsent: `Python could not be run. Install Python 3 with the module of the ${name} engine, and name it with --python PATH.`,
  };
  return processEngine(name, launch, timeoutSeconds);
}
