import type { RunFormat } from './format.js';
import { ggbench } from './ggbench/format.js';
import { gymnasium } from './gymnasium/format.js';
import { minigames } from './minigames/format.js';
import { native } from './native/format.js';

/** Where two claim one folder, the first has it. Native is first, so that a run cannot pass as an unsigned one. */
export const FORMATS: readonly RunFormat[] = [native, ggbench, minigames, gymnasium];
