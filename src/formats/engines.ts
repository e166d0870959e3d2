import type { Engine, EngineSettings, LiveEngine } from '../model/engine.js';
import { UnscoredError } from '../model/errors.js';
import { replayerOf } from '../replay/live.js';

const arcade = async () => (await import('../replay/arcade.js')).arcade;

/** The engines that `record` can play. */
export const LIVE_ENGINES: ReadonlyMap<string, () => Promise<LiveEngine>> = new Map([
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
