import { describe } from 'vitest';
import { testGame } from '../every-game.js';
import { LATER_GAMES } from '../players.js';

describe.each(LATER_GAMES)('%s', testGame);
