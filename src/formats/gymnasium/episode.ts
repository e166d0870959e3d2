import { isSeed } from '../../model/cell.js';
import type { ReplayRequest } from '../../model/engine.js';
import { EvidenceError, messageOf, UnscoredError } from '../../model/errors.js';
import type { Files } from '../../model/files.js';
import { type GymnasiumOptions, validate as validOptions } from '../../model/generated/gymnasium-options.js';
import { type GymnasiumSetup, validate as validSetup } from '../../model/generated/gymnasium-setup.js';
import { type GymnasiumStep, validate as validStep } from '../../model/generated/gymnasium-step.js';
import { conform, decodeText, parseJson } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import { isReplayed } from '../../model/rubric.js';
import type { EpisodeContext } from '../format.js';
import type { Playback } from '../playback.js';
import { ENGINE, SETUP, STEPS } from './layout.js';

/** @throws EvidenceError, with a word of its own for an id that would make Gymnasium import a module. */
export function readSetup(files: Files, file: string): GymnasiumSetup {
  const typed = parseJson(files.read(file, LIMITS.lineBytes), (_): _ is { env?: unknown } | null => true, file);
  if (typeof typed?.env === 'string' && typed.env.includes(':')) {
    const message = `${file} names its environment as module:Name, which would make Gymnasium import that module.`;
    throw new EvidenceError('malformed', message, { file, hint: 'Use the registered id alone.' });
  }
  const setup = conform(typed, validSetup, file);
  if (!isSeed(setup.seed)) throw new EvidenceError('malformed', `${file}: the seed does not fit in 64 bits.`, { file });
  if ((setup.maxEpisodeSteps ?? 0) > LIMITS.ticks)
    throw new EvidenceError('too-large', `${file} allows more than ${LIMITS.ticks} steps.`, { file });
  return setup;
}

/** Reads `steps.jsonl`. @throws EvidenceError unless line n is step n. */
export function parseSteps(bytes: Uint8Array, file: string): GymnasiumStep[] {
  const text = decodeText(bytes, file).trimEnd();
  const lines = text === '' ? [] : text.split('\n', LIMITS.ticks + 1);
  const tooLarge = (what: string) => new EvidenceError('too-large', `${file} has ${what}.`, { file });
  if (lines.length > LIMITS.ticks) throw tooLarge(`more than ${LIMITS.ticks} steps`);
  return lines.map((line, index) => {
    const tick = index + 1;
    if (line.length > LIMITS.lineBytes) throw tooLarge(`a line of more than ${LIMITS.lineBytes} characters`);
    const step = parseJson(line, validStep, file, tick);
    if (step.step === tick) return step;
    throw new EvidenceError('inconsistent', `${file} has step ${step.step} on line ${tick}.`, { file, tick });
  });
}

export interface Recorded {
  folder: string;
  setup: GymnasiumSetup;
  steps: GymnasiumStep[];
}

export function readRecorded({ files, episode: { folder } }: EpisodeContext): Recorded {
  const steps = parseSteps(files.read(folder + STEPS, LIMITS.logBytes), folder + STEPS);
  return { folder, setup: readSetup(files, folder + SETUP), steps };
}

export const returnOf = ({ steps }: Recorded) => steps.reduce((sum, { reward }) => sum + reward, 0);

export function rubricOptions({ rules, episode }: EpisodeContext): GymnasiumOptions {
  const where = `The options of ${episode.game} in the rubric`;
  try {
    const options = conform((isReplayed(rules) && rules.options) || {}, validOptions, where);
    if (!options.returns || options.returns.low < options.returns.high) return options;
    throw new Error(`${where}: returns.low must be below returns.high.`);
  } catch (error) {
    throw new UnscoredError('rules-differ', messageOf(error));
  }
}

/** Keyword arguments can name files, programs and modules, so only the rubric's reach the environment. */
export function requestFor(context: EpisodeContext, { setup, steps }: Recorded): ReplayRequest {
  return {
    game: setup.env,
    seed: setup.seed,
    limitTicks: setup.maxEpisodeSteps ?? LIMITS.ticks,
    options: { ...rubricOptions(context) },
    inputs: steps.map(({ action }, tick) => ({ tick, action: JSON.stringify(action) })),
    ticks: steps.length,
  };
}

/** FrozenLake's map, by name or row by row, and the kind of observation in Atari. */
const WORD_KWARGS = ['map_name', 'desc', 'obs_type'];

/** Whether a keyword argument can name no file and no module. Any other is for the operator to read and copy. */
function namesNothing(name: string, value: unknown): boolean {
  if (typeof value === 'string') return WORD_KWARGS.includes(name) && /^\w+$/.test(value);
  if (Array.isArray(value)) return value.every((each) => namesNothing(name, each));
  return value === null || typeof value !== 'object';
}

export function playback(context: EpisodeContext): Playback {
  const recorded = readRecorded(context);
  const request = requestFor(context, recorded);
  const plain = Object.entries(recorded.setup.kwargs).filter(([name, value]) => namesNothing(name, value));
  const options: GymnasiumOptions = {
    ...(plain.length > 0 && { kwargs: Object.fromEntries(plain) }),
    ...(returnOf(recorded) < 0 && { negativeReturns: true }),
  };
  return {
    engine: ENGINE,
    request,
    ticksPerSecond: null,
    decisions: request.inputs.map(({ tick, action }) => ({ tick, reply: action, milliseconds: null })),
    ...(Object.keys(options).length > 0 && { playedOptions: { ...options } }),
  };
}
