import type { LedgerRequest } from '../../model/generated/request.js';
import type { Usage, UsageGroup } from '../../model/generated/usage.js';
import { LIMITS } from '../../model/limits.js';
import { billsOf, type Charge } from './charges.js';
import { addTokens, kindsUsed, noTokens, totalOf } from './tokens.js';

/** Totals requests in flat memory. `usage` is up to date after each `add`. */
export function startTally(): { usage: Usage; add(request: LedgerRequest): void } {
  const usage: Usage = { requests: 0, withoutUsage: 0, badLines: 0, incompleteLedgers: 0, groups: [] };
  const plain = new Map<string, UsageGroup[]>();
  const surcharged = new Map<string, UsageGroup[]>();

  function groupsIn(known: Map<string, UsageGroup[]>, key: string): UsageGroup[] | undefined {
    return known.get(key) ?? (plain.size + surcharged.size < LIMITS.models ? known.set(key, []).get(key) : undefined);
  }

  /** Requests that need the same prices are grouped, so that those with no price can still be counted. */
  function groupFor({ model, tier, tokens, fees }: Charge): UsageGroup | undefined {
    const feeNames = fees && [...fees.keys()].sort();
    const groups =
      tier || fees ? groupsIn(surcharged, JSON.stringify([model, tier, feeNames])) : groupsIn(plain, model);
    const used = kindsUsed(tokens);
    if (groups && !groups[used]) {
      groups[used] = {
        model,
        requests: 0,
        tokens: noTokens(),
        ...(tier && { tier }),
        ...(feeNames && { fees: feeNames.map((name) => ({ name, count: 0 })) }),
      };
      usage.groups.push(groups[used]);
    }
    return groups?.[used];
  }

  /** Gives false where there is no room for another model. */
  function count(charge: Charge, requests: number): boolean {
    if (totalOf(charge.tokens) === 0 && !charge.fees) return true;
    const group = groupFor(charge);
    if (!group) return false;
    group.requests += requests;
    addTokens(group.tokens, charge.tokens);
    if (group.fees) for (const fee of group.fees) fee.count += charge.fees?.get(fee.name) ?? 0;
    return true;
  }

  function add(line: LedgerRequest): void {
    if (line.gap !== undefined && line.model === undefined) {
      usage.incompleteLedgers++;
      return;
    }
    for (const { requests, charges, whole } of billsOf(line)) {
      let counted = whole;
      for (const charge of charges) counted = count(charge, requests) && counted;
      usage.requests += requests;
      if (!counted) usage.withoutUsage += requests;
    }
  }

  return { usage, add };
}
