import { hash } from 'node:crypto';
import { validate as isLine, type LedgerLine } from '../../model/generated/ggbench-line.js';
import { parseJson } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import { canonical, integerOf, memberOf, spellFloat, spellParsed } from './python-json.js';

/** The benchmark reads this much of a reply, and writes whatever JSON it was into the step that it fails. */
const REPLY_BYTES = 4096;

/** What only a step's text can tell, since parsing loses digits, and whether a number is a float. */
export interface Exact {
  startedNs: bigint;
  acceptedNs: bigint;
  /** The reply's action, if the reply is exactly this step's nonce and an integer. */
  answer: number | undefined;
}

/** One line of a ledger. */
export interface Link {
  line: LedgerLine;
  /** What its `hash` should be. */
  hash: string;
  exact: Partial<Exact>;
}

/** A failed step is the last one, and its reply may be nothing but brackets, within the line and its payload. */
function nestingOf(text: string, isLastStep: boolean): number {
  return isLastStep && text.length < 8 * REPLY_BYTES ? REPLY_BYTES / 2 + 2 : LIMITS.nesting;
}

/** Reads any line. */
export function parseLink(text: string, file: string, lineNumber: number, isLastStep: boolean): Link {
  const line = parseJson(text, isLine, file, lineNumber, nestingOf(text, isLastStep));
  const spelled = memberOf(spellParsed(line, text, file, `${file}, line ${lineNumber},`), 'payload');
  const previous = JSON.stringify(line.previous);
  const hashed = `{"payload":${canonical(spelled ?? '')},"previous":${previous},"sequence":${line.sequence}}`;
  const reply = memberOf(spelled, 'reply');
  const echoes = reply instanceof Map && reply.size === 2 && reply.get('nonce') === memberOf(spelled, 'nonce');
  const action = echoes ? integerOf(reply.get('action')) : undefined;
  const exact = {
    startedNs: integerOf(memberOf(spelled, 'capture_started_ns')),
    acceptedNs: integerOf(memberOf(spelled, 'accepted_ns')),
    answer: action === undefined ? undefined : Number(action),
  };
  return { line, hash: hash('sha256', hashed), exact };
}

const [COUNT, INTEGER, HEX] = ['(0|[1-9]\\d{0,8})', '(0|[1-9]\\d{0,19})', '"([0-9a-f]{32,64})"'];
const USUAL_STEP = new RegExp(
  `^{"sequence":${COUNT},"previous":${HEX},"payload":{"type":"step","step":${COUNT},"nonce":${HEX},` +
    `"frame_sha256":${HEX},"reply":{"nonce":"\\4","action":${COUNT}},"error":null,"capture_started_ns":${INTEGER},` +
    `"accepted_ns":${INTEGER},"latency_ms":([\\d.]{3,24}),"applied_action":${COUNT}},"hash":${HEX}}$`,
);

/** As `parseLink`, and several times quicker, for a step with no error as the benchmark writes it. Null for any other. */
export function parseUsualStep(text: string): Link | null {
  const found = USUAL_STEP.exec(text);
  if (!found) return null;
  const { 1: sequence, 2: previous, 3: step, 4: nonce, 5: frame, 6: action, 10: applied } = found;
  const { 7: started = '', 8: accepted = '', 9: latency } = found;
  if (spellFloat(Number(latency)) !== latency) return null;
  const line: unknown = JSON.parse(text);
  if (!isLine(line)) return null;
  const hashed =
    `{"payload":{"accepted_ns":${accepted},"applied_action":${applied},"capture_started_ns":${started},"error":null,` +
    `"frame_sha256":"${frame}","latency_ms":${latency},"nonce":"${nonce}","reply":{"action":${action},` +
    `"nonce":"${nonce}"},"step":${step},"type":"step"},"previous":"${previous}","sequence":${sequence}}`;
  const exact = { startedNs: BigInt(started), acceptedNs: BigInt(accepted), answer: Number(action) };
  return { line, hash: hash('sha256', hashed), exact };
}
