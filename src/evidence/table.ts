import type { CapturedRules, GameRules } from '../model/rubric.js';
import type { CapturedKind, CaptureTables, EvidenceKind } from './kind.js';
import { replay } from './replay.js';
import { saves } from './saves/kind.js';
import { screens } from './screens/kind.js';

/** Each kind of evidence, by what a rubric gives as `evidence`. */
const CAPTURED = { video: screens, saves };
const KINDS = { replay, ...CAPTURED };

export function kindOf(rules: GameRules): EvidenceKind<GameRules> {
  return KINDS[rules.evidence];
}

export function capturedKindOf(rules: CapturedRules): CapturedKind<CapturedRules> {
  return CAPTURED[rules.evidence];
}

/** What an audit shows of a capture's tables, whichever of them the rubric grades. */
export function showTables(tables: CaptureTables): ReturnType<NonNullable<CapturedKind<CapturedRules>['show']>> {
  return Object.values(CAPTURED).reduce((shown, kind) => Object.assign(shown, kind.show?.(tables)), {});
}
