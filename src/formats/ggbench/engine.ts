import type { Engine, EngineSettings } from '../../model/engine.js';
import { replayerOf } from '../../replay/live.js';
import { WAIT } from './games/board.js';
import { ggbenchGames } from './games/index.js';

/** Replays coin-run and dodge-lanes in this process, and every other game through the operator's Python. */
export function ggbenchEngine(settings: EngineSettings): Engine {
  const builtIn = replayerOf(ggbenchGames);
  let python: Promise<Engine> | undefined;
  return {
    ticksPerSecond: builtIn.ticksPerSecond,
    idleAction: String(WAIT),
    async replay(request, wants) {
      if (Object.hasOwn(ggbenchGames.games, request.game)) return builtIn.replay(request, wants);
      python ??= import('../../replay/process-engine.js').then(({ pythonEngine }) =>
        pythonEngine('ggbench', settings, ['GGBENCH_ENV_ROOT']),
      );
      return (await python).replay(
        { ...request, options: { files: wants.files?.slice(0, request.ticks) ?? [] } },
        wants,
      );
    },
    close: async () => (await python)?.close(),
  };
}
