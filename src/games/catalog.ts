import { anagram } from './catalog/anagram.js';
import { balloons } from './catalog/balloons.js';
import { bricks } from './catalog/bricks.js';
import { crossing } from './catalog/crossing.js';
import { echo } from './catalog/echo.js';
import { lamps } from './catalog/lamps.js';
import { lander } from './catalog/lander.js';
import { maze } from './catalog/maze.js';
import { mines } from './catalog/mines.js';
import { pairs } from './catalog/pairs.js';
import { rally } from './catalog/rally.js';
import { stacker } from './catalog/stacker.js';
import type { Game } from './game.js';

/** The games of the `arcade` engine, by name. */
export const CATALOG: Readonly<Record<string, Game<unknown>>> = {
  anagram,
  balloons,
  bricks,
  crossing,
  echo,
  lamps,
  lander,
  maze,
  mines,
  pairs,
  rally,
  stacker,
};
