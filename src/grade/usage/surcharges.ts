// What a request is billed for besides its tokens at the standard rate.
import { countOf, type Fields, fieldsOf, isFields, listOf } from './fields.js';
import { TOKEN_DETAILS, TOKEN_FIELDS } from './tokens.js';

/** How many of each, by name. */
export type Fees = Map<string, number>;

const STANDARD_TIERS = new Set([
  ...['', 'standard', 'default', 'auto', 'unspecified', 'traffic_type_unspecified', 'on_demand'],
  ...['global', 'not_available'],
]);
const DEARER_TIERS = new Set(['priority', 'fast', 'optimized', 'us']);

/** Whether a tier is known never to cost less than the standard one. */
export const isDearer = (tier: string) => tier.split('+').every((name) => DEARER_TIERS.has(name));

/** The tier of service, such as `flex`, or `fast+us` for two at once. Empty for the standard one. */
export function tierOf(line: Fields, usage: Fields): string {
  const details = fieldsOf(usage.input_token_details);
  const named = [
    usage.service_tier ?? usage.serviceTier ?? usage.trafficType ?? usage.traffic_type,
    line.service_tier ?? fieldsOf(line.serviceTier).type,
    usage.speed ?? fieldsOf(line.performanceConfig).latency,
    usage.inference_geo,
    // LangChain makes the tier the name of a count.
    'flex' in details ? 'flex' : 'priority' in details && 'priority',
  ];
  let tiers: Set<string> | undefined;
  for (const name of named) {
    if (typeof name !== 'string' || STANDARD_TIERS.has(name.toLowerCase())) continue;
    tiers = (tiers ?? new Set()).add(name.toLowerCase().replace(/^on_demand_/, ''));
  }
  return tiers ? [...tiers].sort().join('+') : '';
}

/** A count under a name that no reader knows is taken to be billed, if it sounds like something that is. */
const SOUNDS_BILLED = /token|search|quer(y|ies)|source|_requests$|_calls$|image|audio|video/i;
const SOUNDS_MEASURED = /per_?sec|time|cost|^max|tool_calls/i;
/** All that is in such a group counts the uses of tools that the API ran, as in Anthropic's `server_tool_use`. */
const TOOL_USES = /^server_\w*tool_us/;
const DETAIL_DEPTH = 2;

type AddFee = (name: string, count: unknown) => void;

/** The counts that are not read as tokens, in a usage and in its details. */
function eachOtherCount(fields: Fields, add: AddFee, depth = 0, areTools = false): void {
  for (const name in fields) {
    const value = fields[name];
    if (!value || TOKEN_FIELDS.has(name) || (depth > 0 && TOKEN_DETAILS.has(name))) continue;
    if (isFields(value) && !areTools) {
      if (depth < DETAIL_DEPTH && !Array.isArray(value)) eachOtherCount(value, add, depth + 1, TOOL_USES.test(name));
    } else if (name === 'webSearchRequests') add('web_search', value);
    else if (areTools || (typeof value === 'number' && SOUNDS_BILLED.test(name))) {
      // Anthropic bills a fetch only by its tokens.
      if (name !== 'web_fetch_requests' && !SOUNDS_MEASURED.test(name))
        add(name.replace(/_(requests|calls)$/, ''), value);
    }
  }
}

/** Gemini's count of the tokens of one modality. */
function ofModality(list: unknown, wanted: string): unknown {
  const entry = listOf(list).find(({ modality }) => typeof modality === 'string' && modality.toLowerCase() === wanted);
  return entry && (entry.tokenCount ?? entry.token_count ?? entry.tokens);
}

/** Audio, and images that a model makes, are counted among the tokens, and cost more than text does. */
function eachDearerToken(usage: Fields, add: AddFee): void {
  const input =
    usage.prompt_tokens_details ??
    usage.input_tokens_details ??
    usage.input_token_details ??
    usage.promptTokensDetails ??
    usage.input_tokens_by_modality;
  const output =
    usage.completion_tokens_details ??
    usage.output_tokens_details ??
    usage.output_token_details ??
    usage.candidatesTokensDetails ??
    usage.candidates_tokens_details ??
    usage.output_tokens_by_modality;
  if (isFields(input)) add('audio_input', input.audio_tokens ?? input.audio ?? ofModality(input, 'audio'));
  if (!isFields(output)) return;
  add('audio_output', output.audio_tokens ?? output.audio ?? ofModality(output, 'audio'));
  add('image_output', output.image_tokens ?? output.image ?? ofModality(output, 'image'));
}

/** The tools that OpenAI runs and bills by the call. */
const BILLED_CALL = /^(web_search|file_search|code_interpreter|image_generation)_call$/;

/** The billed uses of tools that an answer shows, and that its usage does not count. */
export function toolFeesIn(answer: Fields): Record<string, number> | undefined {
  let fees: Record<string, number> | undefined;
  function add(name: string, count = 1): void {
    fees ??= {};
    fees[name] = (fees[name] ?? 0) + count;
  }
  let hasContainer = isFields(answer.container ?? fieldsOf(answer.delta).container);
  for (const { type, environment } of listOf(answer.output)) {
    const tool = typeof type === 'string' && BILLED_CALL.exec(type)?.[1];
    if (tool) add(tool);
    hasContainer ||= fieldsOf(environment).type === 'container_reference';
  }
  if (hasContainer) add('container');
  for (const candidate of listOf(answer.candidates)) {
    const grounding = fieldsOf(candidate.groundingMetadata ?? candidate.grounding_metadata);
    const queries = grounding.webSearchQueries ?? grounding.web_search_queries;
    if (Array.isArray(queries) && queries.length > 0) add('google_search', queries.length);
  }
  return fees;
}

/** What is billed by the piece, for a usage and the line that has it. A count is NaN where it cannot be read. */
export function feesOf(usage: Fields, line?: Fields): Fees | undefined {
  let fees: Fees | undefined;
  function add(name: string, value: unknown): void {
    const count = countOf(value);
    if (count === 0) return;
    fees ??= new Map();
    fees.set(name, Math.max(count, fees.get(name) ?? 0));
  }
  eachOtherCount(usage, add);
  for (const { type, count } of listOf(usage.grounding_tool_count)) {
    add(typeof type === 'string' ? type : 'grounding', count);
  }
  eachDearerToken(usage, add);
  if (!line) return fees;
  const [shown, stated] = [toolFeesIn(line), line.fees];
  for (const name in shown) add(name, shown[name]);
  // Gemini CLI gives its searches among its other tools.
  add('google_search', fieldsOf(fieldsOf(fieldsOf(fieldsOf(line.stats).tools).byName).google_web_search).success);
  if (isFields(stated)) for (const name in stated) add(name, stated[name]);
  return fees;
}
