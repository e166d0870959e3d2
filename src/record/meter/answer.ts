// Picks what was billed out of an API's answer as it passes by. Nothing that a model read or wrote is kept.
import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import { type Fields, fieldsOf, isFields } from '../../grade/usage/fields.js';
import { toolFeesIn } from '../../grade/usage/surcharges.js';
import { LIMITS } from '../../model/limits.js';

export interface Billing {
  model?: string;
  usage?: Fields;
  service_tier?: string;
  fees?: Record<string, number>;
  /** The answer said that more was to come, or that it failed, so its usage is not the last word. */
  pending?: boolean;
}

/** Takes a body piece by piece. */
export interface BodyReader<T> {
  add(piece: Buffer): void;
  finish(): T;
}

/** The only text in a usage object that bears on its price. */
const NAMING_FIELDS = new Set([
  ...['type', 'model', 'modality', 'speed', 'inference_geo'],
  ...['service_tier', 'serviceTier', 'trafficType'],
]);
const USAGE_DEPTH = 5;
/** Most events of a stream are a few words of text, and need no parsing. */
const MAY_BILL = /"(usage|usageMetadata|groundingMetadata|error)"\s*:\s*\{/;

export const isName = (value: unknown): value is string =>
  typeof value === 'string' && /^[\w.:@/+-]{1,200}$/.test(value);

/** A usage object's numbers and names. A null is left out, so that it never replaces a count that came earlier. */
function countsIn(value: unknown, name = '', depth = 0): unknown {
  if (typeof value === 'number' || (NAMING_FIELDS.has(name) && isName(value))) return value;
  if (!isFields(value) || depth >= USAGE_DEPTH) return undefined;
  if (Array.isArray(value)) return value.map((each) => countsIn(each, '', depth + 1));
  const entries = Object.entries(value).map(([key, each]) => [key, countsIn(each, key, depth + 1)]);
  return Object.fromEntries(entries.filter(([key, each]) => isName(key) && each !== undefined));
}

/** Takes in a whole answer, or one event of a stream. Every API's counts are running totals, so the last one holds. */
function note(billing: Billing, event: Fields): void {
  const answer = [event.response, event.message, event.interaction].find(isFields) ?? event;
  const model = answer.model ?? answer.modelVersion;
  const usage = answer.usage ?? answer.usageMetadata;
  if (isName(model)) billing.model = model;
  if (isName(answer.service_tier)) billing.service_tier = answer.service_tier;
  if (isFields(usage)) billing.usage = { ...billing.usage, ...fieldsOf(countsIn(usage)) };
  const fees = toolFeesIn(answer);
  if (fees) billing.fees = { ...billing.fees, ...fees };
  const isUnderWay = answer.status === 'queued' || answer.status === 'in_progress';
  if (event.type === 'message_start' || isUnderWay || event.error) billing.pending = true;
  else if (isFields(usage)) billing.pending = false;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Gives nothing for a body that is over the limit on a JSON document. */
export function wholeBody(): BodyReader<Buffer> {
  const pieces: Buffer[] = [];
  let size = 0;
  return {
    add(piece) {
      size += piece.length;
      if (size <= LIMITS.jsonBytes) pieces.push(piece);
      else pieces.length = 0;
    },
    finish: () => Buffer.concat(pieces),
  };
}

export const modelAskedFor = (body: Buffer): unknown => fieldsOf(parsed(body.toString())).model;

function documentReader(): BodyReader<Billing> {
  const body = wholeBody();
  return {
    add: body.add,
    finish() {
      const billing: Billing = {};
      // Gemini streams a JSON array, unless it is asked for events.
      for (const event of [parsed(body.finish().toString())].flat()) note(billing, fieldsOf(event));
      return billing;
    },
  };
}

function eventReader(): BodyReader<Billing> {
  const billing: Billing = {};
  const decoder = new StringDecoder();
  let unparsed = 0;
  const parser = createParser({
    onEvent({ data }) {
      unparsed = 0;
      if (billing.model === undefined || MAY_BILL.test(data)) note(billing, fieldsOf(parsed(data)));
    },
  });
  return {
    add(piece) {
      unparsed += piece.length;
      if (unparsed <= LIMITS.jsonBytes) parser.feed(decoder.write(piece));
    },
    finish() {
      if (unparsed > LIMITS.jsonBytes) return { ...billing, pending: true };
      // The SDKs take a last event that no blank line ends.
      parser.feed('\n\n');
      return billing;
    },
  };
}

export const answerReader = (contentType = '') =>
  /^text\/event-stream/i.test(contentType) ? eventReader() : documentReader();
