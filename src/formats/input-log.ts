import type { Input } from '../model/engine.js';
import { EvidenceError } from '../model/errors.js';
import { decodeText } from '../model/json.js';
import { LIMITS } from '../model/limits.js';

export function malformed(file: string, line: number, cause: string): EvidenceError {
  return new EvidenceError('malformed', `${file}, line ${line}: ${cause}.`, { file });
}

/** Calls `each` for every line of the form `<tick> <value>`, as logs of inputs and of frames have. */
export function eachLine(
  bytes: Uint8Array,
  file: string,
  shape: RegExp,
  form: string,
  each: (tick: number, value: string, line: number) => void,
): void {
  const text = decodeText(bytes, file);
  for (let at = 0, line = 1; at < text.length; at = shape.lastIndex, line++) {
    shape.lastIndex = at;
    const match = shape.exec(text);
    if (!match) throw malformed(file, line, `it is not "${form}" and a line feed`);
    each(Number(match[1]), match[2] as string, line);
  }
}

/** Reads `inputs.txt`. @throws EvidenceError unless its ticks never decrease. */
export function parseInputs(bytes: Uint8Array, file: string, perTick: number = LIMITS.actionsPerTick): Input[] {
  const inputs: Input[] = [];
  let last = -1;
  let together = 0;
  eachLine(bytes, file, /(0|[1-9]\d{0,9}) ([^\r\n]+)\n/y, '<tick> <action>', (tick, action, line) => {
    if (tick < last) throw malformed(file, line, `tick ${tick} comes after tick ${last}`);
    together = tick === last ? together + 1 : 1;
    if (together > perTick || line > LIMITS.inputs) {
      const limits = `${perTick} at one tick and ${LIMITS.inputs} in all`;
      throw new EvidenceError('too-large', `${file} has more inputs than the limits of ${limits}.`, { file, tick });
    }
    last = tick;
    inputs.push({ tick, action });
  });
  return inputs;
}
