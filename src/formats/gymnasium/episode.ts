import { isSeed } from '../../model/cell.js';
import { EvidenceError } from '../../model/errors.js';
import type { Files } from '../../model/files.js';
import { type GymnasiumSetup, validate as validSetup } from '../../model/generated/gymnasium-setup.js';
import { type GymnasiumStep, validate as validStep } from '../../model/generated/gymnasium-step.js';
import { conform, decodeText, parseJson } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';

/** @throws EvidenceError, with a word of its own for an id that would make Gymnasium import a module. */
export function readSetup(files: Files, file: string): GymnasiumSetup {
  const typed = parseJson(files.read(file, LIMITS.lineBytes), (_): _ is { env?: unknown } | null => true, file);
  if (typeof typed?.env === 'string' && typed.env.includes(':')) {
    const message = `${file} names its environment as module:Name, which would make Gymnasium import that module. Use the registered id alone.`;
    throw new EvidenceError('malformed', message, { file });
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
