import type { Tokens } from '../../model/generated/usage.js';
import { countOf, type Fields, fieldsOf, isFields, listOf } from './fields.js';

export const KINDS = ['input', 'cachedInput', 'cacheWrite', 'cacheWriteHour', 'output'] as const;

export const noTokens = (): Tokens => ({ input: 0, cachedInput: 0, cacheWrite: 0, cacheWriteHour: 0, output: 0 });

export const totalOf = (tokens: Tokens) =>
  tokens.input + tokens.cachedInput + tokens.cacheWrite + tokens.cacheWriteHour + tokens.output;

/** A bit for each kind of which there are any. */
export const kindsUsed = ({ input, cachedInput, cacheWrite, cacheWriteHour, output }: Tokens) =>
  (input && 1) | (cachedInput && 2) | (cacheWrite && 4) | (cacheWriteHour && 8) | (output && 16);

export function addTokens(sum: Tokens, more: Tokens): void {
  sum.input += more.input;
  sum.cachedInput += more.cachedInput;
  sum.cacheWrite += more.cacheWrite;
  sum.cacheWriteHour += more.cacheWriteHour;
  sum.output += more.output;
}

/** What the APIs report under their several names. The fields that may be absent are not read yet. */
interface Counts {
  input: unknown;
  output: unknown;
  total: unknown;
  /** Whether `input` includes what was read from the cache and written to it. */
  inclusive: boolean;
  read: number;
  written?: number;
  /** The part of `written` that is kept for an hour. */
  writtenHour?: number;
  /** Input and output that are billed as such, and reported apart. */
  toolResults?: number;
  thoughts?: number;
  /** Output that most APIs include in `output`, and some only in `total`. */
  reasoning?: number;
}

/** OpenAI and Anthropic, and those who borrow their names: DeepSeek, LangChain, LiteLLM, Codex and Gemini CLI. */
function openAiOrAnthropic(usage: Fields): Counts {
  const given = usage.prompt_tokens_details ?? usage.input_tokens_details ?? usage.input_token_details;
  const details = fieldsOf(given);
  const outputDetails = fieldsOf(
    usage.completion_tokens_details ?? usage.output_tokens_details ?? usage.output_token_details,
  );
  const lifetimes = fieldsOf(usage.cache_creation ?? details.cache_creation_token_details ?? given);
  const writtenHour = countOf(lifetimes.ephemeral_1h_input_tokens);
  const readOfInput = usage.prompt_cache_hit_tokens ?? usage.cached_input_tokens ?? usage.cached;
  return {
    input: usage.prompt_tokens ?? usage.input_tokens,
    output: usage.completion_tokens ?? usage.output_tokens,
    total: usage.total_tokens,
    // Only Anthropic's input leaves the cache out. Gateways that add its fields to OpenAI's form count as OpenAI does.
    inclusive: typeof (usage.prompt_tokens ?? readOfInput) === 'number' || Boolean(given),
    // Gateways give one count under two names, and may leave either at zero.
    read: Math.max(
      countOf(details.cached_tokens ?? details.cache_read ?? details.priority_cache_read ?? details.flex_cache_read),
      countOf(readOfInput),
      countOf(usage.cache_read_input_tokens),
    ),
    written: Math.max(
      countOf(details.cache_write_tokens ?? details.cache_creation),
      countOf(details.cache_creation_tokens ?? details.cache_creation_input_tokens),
      countOf(details.priority_cache_creation ?? details.flex_cache_creation),
      countOf(usage.cache_creation_input_tokens ?? usage.cache_write_input_tokens),
      countOf(lifetimes.ephemeral_5m_input_tokens) + writtenHour,
    ),
    writtenHour,
    reasoning: countOf(
      outputDetails.reasoning_tokens ??
        outputDetails.reasoning ??
        usage.reasoning_output_tokens ??
        usage.reasoning_tokens,
    ),
  };
}

function bedrockOrClaudeCode(usage: Fields): Counts {
  const forAnHour = listOf(usage.cacheDetails).find(({ ttl }) => ttl === '1h');
  return {
    input: usage.inputTokens,
    output: usage.outputTokens,
    total: usage.totalTokens,
    inclusive: false,
    read: countOf(usage.cacheReadInputTokens),
    written: countOf(usage.cacheWriteInputTokens ?? usage.cacheCreationInputTokens),
    writtenHour: countOf(forAnHour?.inputTokens ?? usage.cacheCreationEphemeral1hInputTokens),
  };
}

/** Gemini counts in one way, and spells it in four: REST, Python, the Interactions API and Gemini CLI. */
const GEMINI_NAMES = [
  {
    input: 'promptTokenCount',
    read: 'cachedContentTokenCount',
    toolResults: 'toolUsePromptTokenCount',
    output: 'candidatesTokenCount',
    thoughts: 'thoughtsTokenCount',
    total: 'totalTokenCount',
  },
  {
    input: 'prompt_token_count',
    read: 'cached_content_token_count',
    toolResults: 'tool_use_prompt_token_count',
    output: 'candidates_token_count',
    thoughts: 'thoughts_token_count',
    total: 'total_token_count',
  },
  {
    input: 'total_input_tokens',
    read: 'total_cached_tokens',
    toolResults: 'total_tool_use_tokens',
    output: 'total_output_tokens',
    thoughts: 'total_thought_tokens',
    total: 'total_tokens',
  },
  { input: 'prompt', read: 'cached', toolResults: 'tool', output: 'candidates', thoughts: 'thoughts', total: 'total' },
] as const;

function gemini(usage: Fields, names: (typeof GEMINI_NAMES)[number]): Counts {
  return {
    input: usage[names.input],
    output: usage[names.output],
    total: usage[names.total],
    inclusive: true,
    read: countOf(usage[names.read]),
    toolResults: countOf(usage[names.toolResults]),
    thoughts: countOf(usage[names.thoughts]),
  };
}

function countsOf(usage: Fields): Counts {
  if ('prompt_tokens' in usage || 'input_tokens' in usage) return openAiOrAnthropic(usage);
  if ('inputTokens' in usage) return bedrockOrClaudeCode(usage);
  const names = GEMINI_NAMES.find(({ input }) => input in usage);
  return names ? gemini(usage, names) : openAiOrAnthropic(usage);
}

/** The fields that the readers above take, and those that only repeat a part of one. */
export const TOKEN_FIELDS: ReadonlySet<string> = new Set([
  ...['prompt_tokens', 'completion_tokens', 'input_tokens', 'output_tokens', 'total_tokens', 'reasoning_tokens'],
  ...['cache_read_input_tokens', 'cache_creation_input_tokens', 'prompt_cache_hit_tokens', 'prompt_cache_miss_tokens'],
  ...['cached_input_tokens', 'cache_write_input_tokens', 'reasoning_output_tokens'],
  ...['inputTokens', 'outputTokens', 'totalTokens', 'thinkingTokens', 'cacheReadInputTokens', 'cacheWriteInputTokens'],
  ...['cacheCreationInputTokens', 'cacheCreationEphemeral5mInputTokens', 'cacheCreationEphemeral1hInputTokens'],
  ...['initialPromptTokenCount', 'initial_prompt_token_count', 'initial_input_tokens'],
  ...GEMINI_NAMES.flatMap((names) => Object.values(names)),
]);

/** The details that only divide a count that is read, by its cache or by what its tokens hold. */
export const TOKEN_DETAILS: ReadonlySet<string> = new Set([
  ...['cached_tokens', 'cache_write_tokens', 'cache_creation_tokens', 'initial_prompt_tokens', 'noCacheTokens'],
  ...['ephemeral_5m_input_tokens', 'ephemeral_1h_input_tokens', 'thinking_tokens', 'reasoningTokens'],
  ...['text_tokens', 'textTokens', 'image_tokens', 'image', 'audio_tokens', 'audio', 'video_tokens', 'video'],
  ...['accepted_prediction_tokens', 'rejected_prediction_tokens'],
]);

/** Whether some field says that a cache was used. It looks one level down, where APIs put their details. */
function mentionsCache(fields: Fields, nested = false): boolean {
  for (const name in fields) {
    const value = fields[name];
    if (isFields(value) && !nested && mentionsCache(value, true)) return true;
    if (typeof value === 'number' && value > 0 && /cache/i.test(name) && !/miss|(no_?|un)cache/i.test(name))
      return true;
  }
  return false;
}

/** Each token under one kind. `whole` is false where a count is absent or unread, or the counts do not add up. */
export function countTokens(usage: Fields): { tokens: Tokens; whole: boolean } {
  const counts = countsOf(usage);
  const { read, written = 0, writtenHour = 0, toolResults = 0, thoughts = 0, reasoning = 0 } = counts;
  const fresh = countOf(counts.input) - (counts.inclusive ? read + written : 0);
  const tokens = {
    input: Math.max(0, fresh) + toolResults,
    cachedInput: read,
    cacheWrite: Math.max(0, written - writtenHour),
    cacheWriteHour: writtenHour,
    output: countOf(counts.output) + thoughts,
  };
  if (countOf(counts.total) - totalOf(tokens) === reasoning) tokens.output += reasoning;
  const missing = countOf(counts.total) - totalOf(tokens);
  if (Number.isNaN(missing)) return { tokens: noTokens(), whole: false };
  // Cached tokens under a name that is not known would be charged in full, and the figure would not even be a floor.
  if (read + written === 0 && mentionsCache(usage)) return { tokens: { ...tokens, input: 0 }, whole: false };
  // Gemini leaves out a count of zero, and an embedding has no output. The total then vouches for it.
  const isGiven = typeof counts.input === 'number' && typeof (counts.output ?? counts.total) === 'number';
  return { tokens, whole: isGiven && fresh >= 0 && missing <= 0 && reasoning <= tokens.output };
}
