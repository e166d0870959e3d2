import type { Engine, EngineSettings, LiveEngine } from '../model/engine.js';
import { UnscoredError, UsageError } from '../model/errors.js';
import { replayerOf } from '../replay/live.js';

const arcade = async () => (await import('../replay/arcade.js')).arcade;

/** The engines that `record` can play. */
const LIVE_ENGINES: ReadonlyMap<string, () => Promise<LiveEngine>> = new Map([
  ['arcade', arcade],
  ['ggbench', async () => (await import('./ggbench/games/index.js')).ggbenchGames],
]);

const inPython = (name: string) => async (settings: EngineSettings) =>
  (await import('../replay/process-engine.js')).pythonEngine(name, settings);

const BUILT_IN = new Map<string, (settings: EngineSettings) => Promise<Engine>>([
  ['arcade', async () => replayerOf(await arcade())],
  ['ggbench', async (settings) => (await import('./ggbench/engine.js')).ggbenchEngine(settings)],
  ['minigames', inPython('minigames')],
  ['gymnasium', inPython('gymnasium')],
]);

/** `own` is an engine of the caller's, which goes before a built-in one of its name. @throws UsageError */
export async function liveEngine(name: string, own?: LiveEngine): Promise<LiveEngine> {
  const live = own?.name === name ? own : await LIVE_ENGINES.get(name)?.();
  if (live) return live;
  const known = [...LIVE_ENGINES.keys(), ...(own ? [own.name] : [])].join(' and ');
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
  if (builtIn) return builtIn(settings);
  throw new UnscoredError('engine-missing', `There is no engine named ${name}. Give it as --engine ${name}=COMMAND.`);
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
