import type { Input } from '../../model/engine.js';
import { EvidenceError } from '../../model/errors.js';
import { decodeText } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';

function malformed(file: string, line: number, cause: string): EvidenceError {
  return new EvidenceError('malformed', `${file}, line ${line}: ${cause}.`, { file });
}

/** Calls `each` for every line of the form `<tick> <value>`, which both logs have. */
function eachLine(
  bytes: Uint8Array,
  file: string,
  shape: RegExp,
  form: string,
  each: (tick: number, value: string, line: number) => void,
): void {
  const text = decodeText(bytes, file);
  for (let [at, line] = [0, 1]; at < text.length; at = shape.lastIndex, line++) {
    shape.lastIndex = at;
    const match = shape.exec(text);
    if (!match) throw malformed(file, line, `it is not "${form}" and a line feed`);
    each(Number(match[1]), match[2] ?? '', line);
  }
}

export function formatInputs(inputs: readonly Input[]): string {
  return inputs.map(({ tick, action }) => `${tick} ${action}\n`).join('');
}

/** Reads `inputs.txt`. @throws EvidenceError unless its ticks never decrease. */
export function parseInputs(bytes: Uint8Array, file: string, perTick: number = LIMITS.actionsPerTick): Input[] {
  const inputs: Input[] = [];
  let [last, together] = [-1, 0];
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

/** The lines of `frames.txt` for the frames from `firstTick` on. `previous` is the digest of the frame before. */
export function formatFrames(digests: readonly string[], firstTick = 0, previous?: string): string {
  let text = '';
  let last = previous;
  for (const [index, digest] of digests.entries()) {
    if (digest !== last) text += `${firstTick + index} ${digest}\n`;
    last = digest;
  }
  return text;
}

/** Reads `frames.txt` into a digest for each frame from 0 to `ticks`. A line holds until the next one's tick. */
export function parseFrames(bytes: Uint8Array, file: string, ticks: number): string[] {
  const digests: string[] = [];
  const repeatUntil = (tick: number) => {
    const held = digests.at(-1) ?? '';
    while (digests.length < tick) digests.push(held);
  };
  eachLine(bytes, file, /(0|[1-9]\d{0,9}) ([0-9a-f]{64})\n/y, '<tick> <digest>', (tick, digest, line) => {
    if (line === 1 && tick !== 0) throw malformed(file, line, 'the first frame is not at tick 0');
    if (tick < digests.length) throw malformed(file, line, `tick ${tick} is out of order`);
    if (tick > ticks) throw malformed(file, line, `tick ${tick} is after the episode's last, ${ticks}`);
    repeatUntil(tick);
    digests.push(digest);
  });
  if (digests.length === 0) throw malformed(file, 1, 'there is no frame');
  repeatUntil(ticks + 1);
  return digests;
}
