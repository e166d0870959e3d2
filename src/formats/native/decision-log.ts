import { EvidenceError } from '../../model/errors.js';
import { type Decision, validate } from '../../model/generated/decision.js';
import { decodeText, parseJson } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';

export type { Decision };

export const formatDecision = (decision: Decision) => `${JSON.stringify(decision)}\n`;

/** Reads `decisions.jsonl`. @throws EvidenceError, naming the line. */
export function parseDecisions(bytes: Uint8Array, file: string): Decision[] {
  const text = decodeText(bytes, file);
  const decisions: Decision[] = [];
  for (let at = 0; at < text.length; ) {
    const end = text.indexOf('\n', at);
    const line = decisions.length + 1;
    if (end < 0) throw new EvidenceError('malformed', `${file}, line ${line} has no line feed.`, { file });
    if (line > LIMITS.ticks || end - at > 2 * LIMITS.lineBytes) {
      throw new EvidenceError('too-large', `${file}, line ${line} is past the limits on lines.`, { file });
    }
    decisions.push(parseJson(text.slice(at, end), validate, file, line));
    at = end + 1;
  }
  return decisions;
}
