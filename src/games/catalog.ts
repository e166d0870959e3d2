import { balloons } from './catalog/balloons.js';
import { lamps } from './catalog/lamps.js';
import { rally } from './catalog/rally.js';
import { stacker } from './catalog/stacker.js';
import type { Game } from './game.js';

/** The games of the `arcade` engine, by name. */
export const CATALOG: Readonly<Record<string, Game<unknown>>> = { balloons, lamps, rally, stacker };
