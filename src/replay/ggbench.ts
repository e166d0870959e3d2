import { ggbenchGames } from '../games/ggbench/index.js';
import type { Engine, EngineSettings } from '../model/engine.js';
import { replayerOf } from './live.js';

export function ggbenchEngine(_settings: EngineSettings): Engine {
  return replayerOf(ggbenchGames);
}
