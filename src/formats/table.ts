import type { Format } from './format.js';
import { ggbench } from './ggbench/format.js';
import { gymnasium } from './gymnasium/format.js';
import { minigames } from './minigames/format.js';
import { native } from './native/format.js';

/** Where two claim one folder, the first has it. Native is first, so that a run cannot pass as an unsigned one. */
export const FORMATS: readonly Format[] = [native, ggbench, minigames, gymnasium];

/** For a job, which names its format since it may be sent to another thread or machine. */
export function formatOf(name: string): Format {
  const format = FORMATS.find((each) => each.name === name);
  if (!format) throw new Error(`There are no checks for the format ${name}.`);
  return format;
}
