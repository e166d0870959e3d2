import { compareText } from '../model/cell.js';
import type { Cost } from '../model/generated/cost.js';
import type { Prices } from '../model/generated/prices.js';
import type { Usage, UsageGroup } from '../model/generated/usage.js';
import { SHEET_HINTS } from '../model/hints.js';
import { digestJson } from '../model/json-digest.js';
import { firstFew } from '../model/wording.js';
import { isDearer } from './usage/surcharges.js';
import { addTokens, KINDS, noTokens } from './usage/tokens.js';

/** A table has one digest, in a rubric or in a file of its own. */
export function pricesDigest({ $schema: _, ...prices }: Prices): string {
  return digestJson(prices);
}

function own<T>(table: Record<string, T | undefined> | undefined, name: string): T | undefined {
  return table && Object.hasOwn(table, name) ? table[name] : undefined;
}

/** So many of something, at a price in millionths for each. `lacking` names the price that the table should have. */
interface Item {
  count: number;
  millionths: number;
  lacking?: string;
}

/** A price that the table lacks is never guessed. The standard one stands in only where it is surely no higher. */
function itemsOf({ model, tier, tokens, fees = [] }: UsageGroup, prices: Prices): Item[] {
  const standard = own(prices.models, model);
  if (!standard) return [{ count: 0, millionths: 0, lacking: `"${model}"` }];
  const rates = tier ? own(standard.tiers, tier) : standard;
  const least = tier && isDearer(tier) ? standard : undefined;
  const where = tier ? `the tier "${tier}" of "${model}"` : `"${model}"`;
  const forTokens = KINDS.filter((kind) => tokens[kind] > 0).map((kind) => ({
    count: tokens[kind],
    millionths: rates?.[kind] ?? least?.[kind] ?? 0,
    lacking: !rates ? where : rates[kind] === undefined ? `${kind} of ${where}` : undefined,
  }));
  const forFees = fees.map(({ name, count }) => {
    const price = own(standard.fees, name);
    const lacking = price === undefined ? `the fee "${name}" of "${model}"` : undefined;
    return { count, millionths: (price ?? 0) * 1e6, lacking };
  });
  return [...forTokens, ...forFees];
}

/** Whole counts are summed first, and priced in one order, so the amount does not depend on that of the episodes. */
function amountOf(items: Item[]): number {
  const counts = new Map<number, number>();
  for (const { count, millionths } of items) counts.set(millionths, (counts.get(millionths) ?? 0) + count);
  const sum = [...counts].sort(([a], [b]) => a - b).reduce((sum, [millionths, count]) => sum + millionths * count, 0);
  return Math.round(sum * 1e3) / 1e9;
}

/** The cost of some episodes, each with its usage, or undefined if it has no ledger. Null where none has one. */
export function costOf(episodes: readonly (Usage | undefined)[], prices: Prices | null): Cost | null {
  const usages = episodes.filter((usage) => usage !== undefined);
  if (usages.length === 0) return null;
  const total = (count: Exclude<keyof Usage, 'groups'>) => usages.reduce((sum, usage) => sum + usage[count], 0);
  const tokens = noTokens();
  let withoutPrice = 0;
  const items: Item[] = [];
  for (const group of usages.flatMap(({ groups }) => groups)) {
    addTokens(tokens, group.tokens);
    const priced = prices ? itemsOf(group, prices) : [];
    if (priced.some(({ lacking }) => lacking)) withoutPrice += group.requests;
    items.push(...priced);
  }
  const lacking = {
    withoutUsage: total('withoutUsage'),
    withoutPrice,
    badLines: total('badLines'),
    incompleteLedgers: total('incompleteLedgers') + episodes.length - usages.length,
  };
  return {
    requests: total('requests'),
    amount: prices && amountOf(items),
    currency: prices?.currency ?? null,
    floor: Object.values(lacking).some((count) => count > 0),
    tokens,
    ...lacking,
  };
}

function missingPrices(episodes: readonly (Usage | undefined)[], prices: Prices): string {
  const missing = episodes
    .flatMap((usage) => usage?.groups ?? [])
    .flatMap((group) => itemsOf(group, prices))
    .flatMap(({ lacking }) => lacking ?? []);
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
