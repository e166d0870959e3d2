import type { Engine, EngineSettings, LiveEngine } from '../model/engine.js';
import { UnscoredError, UsageError } from '../model/errors.js';
import { SHEET_HINTS } from '../model/hints.js';
import { replayerOf } from '../replay/live.js';
import { FORMATS } from './table.js';

/** Each format brings its own. */
const BUILT_IN = new Map(FORMATS.flatMap(({ engines }) => Object.entries(engines)));

/** `own` is an engine of the caller's, which goes before a built-in one of its name. @throws UsageError */
export async function liveEngine(name: string, own?: LiveEngine): Promise<LiveEngine> {
  const live = own?.name === name ? own : await BUILT_IN.get(name)?.live?.();
  if (live) return live;
  const playable = [...BUILT_IN].filter(([, engine]) => engine.live).map(([each]) => each);
  const known = [...playable, ...(own ? [own.name] : [])].join(' and ');
  throw new UsageError(`The rubric asks for the ${name} engine, and the recorder has only ${known}.`, {
    code: 'not-found',
    hint: "A TypeScript engine can be given to the library's `record`.",
  });
}

/** Engines by name, each opened on first use and kept. */
export interface Engines {
  /** @throws UnscoredError when there is none of that name. */
  get(name: string): Promise<Engine>;
  close(): Promise<void>;
}

async function open(name: string, settings: EngineSettings): Promise<Engine> {
  const command = Object.hasOwn(settings.commands, name) ? settings.commands[name] : undefined;
  if (command !== undefined)
    return (await import('../replay/process-engine.js')).commandEngine(name, command, settings);
  const builtIn = BUILT_IN.get(name);
  if (builtIn?.open) return builtIn.open(settings);
  if (builtIn?.live) return replayerOf(await builtIn.live());
  throw new UnscoredError('engine-missing', `There is no engine named ${name}.`, { hint: SHEET_HINTS.noEngine(name) });
}

export function openEngines(settings: EngineSettings): Engines {
  const opened = new Map<string, Promise<Engine>>();
  return {
    get(name) {
      const engine = opened.get(name) ?? open(name, settings);
      opened.set(name, engine);
      return engine;
    },
    async close() {
      const engines = [...opened.values()];
      opened.clear();
      await Promise.allSettled(engines.map(async (engine) => (await engine).close()));
    },
  };
}
