import { compareText } from '../model/cell.js';
import type { Cost } from '../model/generated/cost.js';
import type { ModelPrices, Prices } from '../model/generated/prices.js';
import type { LedgerRequest, RequestUsage } from '../model/generated/request.js';
import type { Tokens, Usage, UsageGroup } from '../model/generated/usage.js';
import { SHEET_HINTS } from '../model/hints.js';
import { digestJson } from '../model/json-digest.js';
import { LIMITS } from '../model/limits.js';
import { firstFew } from '../model/wording.js';

const KINDS = ['input', 'cachedInput', 'cacheWrite', 'cacheWriteHour', 'output'] as const;

const noTokens = (): Tokens => ({ input: 0, cachedInput: 0, cacheWrite: 0, cacheWriteHour: 0, output: 0 });

function addTokens(sum: Tokens, more: Tokens): void {
  sum.input += more.input;
  sum.cachedInput += more.cachedInput;
  sum.cacheWrite += more.cacheWrite;
  sum.cacheWriteHour += more.cacheWriteHour;
  sum.output += more.output;
}

/** Each token under one kind. `whole` is false where a count is absent, or the counts do not add up. */
export function countTokens(usage: NonNullable<RequestUsage>): { tokens: Tokens; whole: boolean } {
  const details = usage.prompt_tokens_details ?? usage.input_tokens_details;
  const input = usage.prompt_tokens ?? usage.input_tokens;
  const output = usage.completion_tokens ?? usage.output_tokens;
  const cachedInput = Math.max(details?.cached_tokens ?? 0, usage.cache_read_input_tokens ?? 0);
  const cacheWriteHour = usage.cache_creation?.ephemeral_1h_input_tokens ?? 0;
  const written = Math.max(
    details?.cache_write_tokens ?? 0,
    usage.cache_creation_input_tokens ?? 0,
    (usage.cache_creation?.ephemeral_5m_input_tokens ?? 0) + cacheWriteHour,
  );
  // OpenAI's input count includes the cached tokens, and Anthropic's does not. Gateways that add Anthropic's cache
  // fields to OpenAI's form count as OpenAI does.
  const inclusive = typeof usage.prompt_tokens === 'number' || Boolean(details);
  const fresh = (input ?? 0) - (inclusive ? cachedInput + written : 0);
  const cacheWrite = written - cacheWriteHour;
  // Some APIs in OpenAI's form count reasoning in the total alone.
  const addsUp = fresh >= 0 && (usage.total_tokens ?? 0) <= fresh + cachedInput + written + (output ?? 0);
  return {
    tokens: { input: Math.max(0, fresh), cachedInput, cacheWrite, cacheWriteHour, output: output ?? 0 },
    whole: typeof input === 'number' && typeof output === 'number' && addsUp,
  };
}

/** Totals requests in flat memory. `usage` is up to date after each `add`. */
export function startTally(): { usage: Usage; add(request: LedgerRequest): void } {
  const usage: Usage = { requests: 0, withoutUsage: 0, badLines: 0, incompleteLedgers: 0, groups: [] };
  const models = new Map<string, UsageGroup[]>();

  /** Requests that used the same kinds of token are priced alike, so those with no price can still be counted. */
  function groupFor(model: string, tokens: Tokens): UsageGroup | undefined {
    if (!models.has(model) && models.size < LIMITS.models) models.set(model, []);
    const groups = models.get(model);
    const used = KINDS.reduce((bits, kind) => bits * 2 + Math.sign(tokens[kind]), 0);
    if (groups && !groups[used]) {
      groups[used] = { model, requests: 0, tokens: noTokens() };
      usage.groups.push(groups[used]);
    }
    return groups?.[used];
  }

  function add(request: LedgerRequest): void {
    const counted = request.usage && countTokens(request.usage);
    const group = counted && groupFor(request.model, counted.tokens);
    usage.requests++;
    if (!group || !counted.whole) usage.withoutUsage++;
    if (!group) return;
    group.requests++;
    addTokens(group.tokens, counted.tokens);
  }

  return { usage, add };
}

/** A table has one digest, in a rubric or in a file of its own. */
export function pricesDigest({ $schema: _, ...prices }: Prices): string {
  return digestJson(prices);
}

function pricesOf({ models }: Prices, model: string): Partial<ModelPrices> {
  return (Object.hasOwn(models, model) && models[model]) || {};
}

/** A price that the table lacks is never guessed from another. */
function unpricedKinds({ model, tokens }: UsageGroup, prices: Prices): string[] {
  return KINDS.filter((kind) => tokens[kind] > 0 && pricesOf(prices, model)[kind] === undefined);
}

/** The cost of some episodes, each with its usage, or undefined if it has no ledger. Null where none has one. */
export function costOf(episodes: readonly (Usage | undefined)[], prices: Prices | null): Cost | null {
  const usages = episodes.filter((usage) => usage !== undefined);
  if (usages.length === 0) return null;
  const total = (count: Exclude<keyof Usage, 'groups'>) => usages.reduce((sum, usage) => sum + usage[count], 0);
  const tokens = noTokens();
  const byModel = new Map<string, Tokens>();
  let withoutPrice = 0;
  for (const group of usages.flatMap(({ groups }) => groups)) {
    const own = byModel.get(group.model) ?? noTokens();
    byModel.set(group.model, own);
    addTokens(own, group.tokens);
    addTokens(tokens, group.tokens);
    if (prices && unpricedKinds(group, prices).length > 0) withoutPrice += group.requests;
  }
  // Whole tokens are summed first, and priced in one order, so the amount does not depend on that of the episodes.
  let millionths = 0;
  for (const [model, own] of [...byModel].sort(([a], [b]) => compareText(a, b))) {
    for (const kind of KINDS) millionths += own[kind] * ((prices && pricesOf(prices, model)[kind]) ?? 0);
  }
  const lacking = {
    withoutUsage: total('withoutUsage'),
    withoutPrice,
    badLines: total('badLines'),
    incompleteLedgers: total('incompleteLedgers') + episodes.length - usages.length,
  };
  return {
    requests: total('requests'),
    amount: prices && Math.round(millionths * 1e3) / 1e9,
    currency: prices?.currency ?? null,
    floor: Object.values(lacking).some((count) => count > 0),
    tokens,
    ...lacking,
  };
}

function missingPrices(episodes: readonly (Usage | undefined)[], prices: Prices): string {
  const missing = episodes
    .flatMap((usage) => usage?.groups ?? [])
    .flatMap((group) => {
      const kinds = unpricedKinds(group, prices);
      const listed = Object.hasOwn(prices.models, group.model);
      return kinds.map((kind) => (listed ? `${kind} of "${group.model}"` : `"${group.model}"`));
    });
  return firstFew([...new Set(missing)].sort(compareText));
}

/** What a sheet says in words of the same cost: why it has no amount, or is a floor. */
export function costNotes(episodes: readonly (Usage | undefined)[], prices: Prices | null): string[] {
  const cost = costOf(episodes, prices);
  if (!cost) return [];
  const some = (count: number | undefined, one: string, many: string, rest: string) =>
    count ? [`${count} ${count === 1 ? one : many} ${rest}`] : [];
  const causes = [
    ...some(cost.withoutUsage, 'request has', 'requests have', 'no usage, or only a part of it'),
    ...some(
      cost.withoutPrice,
      'request has',
      'requests have',
      `no price (${prices && missingPrices(episodes, prices)})`,
    ),
    ...some(cost.badLines, 'ledger line is', 'ledger lines are', 'unreadable'),
    ...some(cost.incompleteLedgers, 'attempt has', 'attempts have', 'no ledger, or not a whole one'),
  ];
  return [
    ...(prices ? [] : [`The requests are counted and not priced. ${SHEET_HINTS.noPrices}`]),
    ...(causes.length > 0 ? [`The cost is a floor: ${causes.join('; ')}.`] : []),
  ];
}
