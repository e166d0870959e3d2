import type { Tokens } from '../../model/generated/usage.js';
import { LIMITS } from '../../model/limits.js';
import { countOf, type Fields, fieldsOf, isFields, listOf } from './fields.js';
import { type Fees, feesOf, tierOf } from './surcharges.js';
import { addTokens, countTokens, noTokens, totalOf } from './tokens.js';

/** What is billed at one model's prices, on one tier. */
export interface Charge {
  model: string;
  tier: string;
  tokens: Tokens;
  fees?: Fees;
}

/** One request, or a harness's total of several. `whole` is false if more may have been billed. */
export interface Bill {
  requests: number;
  charges: Charge[];
  whole: boolean;
}

const isName = (name: unknown): name is string =>
  typeof name === 'string' && name !== '' && name.length <= LIMITS.billedName;

/**
 * Anthropic's top-level counts leave out compaction, an advisor's turns, and attempts that a fallback model replaced.
 * `usage.iterations` has them all, each with its model.
 */
function withIterations(top: Charge, iterations: Fields[]): Omit<Bill, 'requests'> {
  const steps = iterations.map((step) => ({ type: step.type, model: step.model, ...countTokens(step) }));
  const fellBack = steps.some(({ type }) => type === 'fallback_message');
  const turns = steps.filter(({ type }) => type === 'message');
  // Claude Code's total of many requests keeps the iterations of only one, so the larger account is the true one.
  const topStands = !fellBack && turns.reduce((sum, { tokens }) => sum + totalOf(tokens), 0) <= totalOf(top.tokens);
  const charges = new Map([[top.model, { ...top, tokens: topStands ? top.tokens : noTokens() }]]);
  let whole = true;
  for (const step of steps) {
    if (step.type === 'message' && topStands) continue;
    // An attempt that was declined before any output is billed or not by its cause, which the usage does not give.
    const mayBeFree = fellBack && step.type === 'message' && step.tokens.output === 0;
    whole &&= step.whole && !mayBeFree;
    if (mayBeFree) continue;
    const model = isName(step.model) ? step.model : top.model;
    const charge = charges.get(model) ?? { model, tier: top.tier, tokens: noTokens() };
    addTokens(charge.tokens, step.tokens);
    charges.set(model, charge);
  }
  return { charges: [...charges.values()], whole };
}

function billOf(model: unknown, usage: unknown, tier: string, line?: Fields, requests = 1): Bill {
  if (!isName(model) || tier.length > LIMITS.billedName) return { requests, charges: [], whole: false };
  const fields = fieldsOf(usage);
  const { tokens, whole } = countTokens(fields);
  const fees = feesOf(fields, line);
  const feesAreRead = !fees || (fees.size <= LIMITS.fees && [...fees].every(([name, n]) => isName(name) && n > 0));
  const top = { model, tier, tokens, fees: feesAreRead ? fees : undefined };
  if (!Array.isArray(fields.iterations)) return { requests, charges: [top], whole: whole && feesAreRead };
  const all = withIterations(top, listOf(fields.iterations));
  return { requests, charges: all.charges, whole: whole && feesAreRead && all.whole };
}

/** Claude Code and Gemini CLI end with a total for each model. Claude Code's `usage` leaves out its subagents. */
function billsOfHarness(line: Fields, totals: Fields): Bill[] {
  const mainLoop = fieldsOf(line.usage);
  const tier = tierOf(line, mainLoop);
  const bills = Object.entries(totals).map(([model, total], index) => {
    const { tokens = total, api } = fieldsOf(total);
    // The line's own fees are charged once, at its first model's prices.
    return billOf(model, tokens, tier, index === 0 ? line : undefined, countOf(fieldsOf(api).totalRequests) || 1);
  });
  const [first] = bills;
  if (!first) return [{ requests: 1, charges: [], whole: false }];
  // Some versions' totals do not say which cache writes were for an hour, and those cost more.
  const forAnHour = bills.flatMap(({ charges }) => charges).reduce((sum, { tokens }) => sum + tokens.cacheWriteHour, 0);
  if (line.partial === true || forAnHour < countTokens(mainLoop).tokens.cacheWriteHour) first.whole = false;
  return bills;
}

/** What one line of a ledger was billed for. */
export function billsOf(line: Fields): Bill[] {
  const totals = line.modelUsage ?? fieldsOf(line.stats).models;
  if (isFields(totals) && !Array.isArray(totals)) return billsOfHarness(line, totals);
  const usage = line.usage ?? line.usageMetadata ?? line.usage_metadata;
  if (!usage && line.billed === false) return [{ requests: 1, charges: [], whole: true }];
  const bill = billOf(line.model ?? line.modelVersion, usage, tierOf(line, fieldsOf(usage)), line);
  if (line.partial === true) bill.whole = false;
  return [bill];
}
