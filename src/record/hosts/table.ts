import type { Cell } from '../../model/cell.js';
import type { LiveEngine } from '../../model/engine.js';
import { UsageError } from '../../model/errors.js';
import { type Rubric, rulesOf, shownName } from '../../model/rubric.js';
import { withholding } from '../../model/withheld.js';
import { desktopHost } from './desktop/host.js';
import type { DesktopSpec } from './desktop/spec.js';
import { engineHost } from './engine/host.js';
import type { EngineSpec } from './engine/match.js';
import type { Host } from './host.js';

/** A cell with its rules, as its host planned it. */
export type CellSpec = EngineSpec | DesktopSpec;

export const HOSTS: Record<CellSpec['host'], Host<CellSpec>> = {
  engine: engineHost,
  desktop: desktopHost,
};

/** @throws UsageError unless a host can play the cell as the rubric asks. */
export async function planCell(rubric: Rubric, cell: Cell, own?: LiveEngine): Promise<CellSpec> {
  const rules = rulesOf(rubric, cell.game);
  for (const host of Object.values(HOSTS)) {
    const spec = rules && (await withholding(rules.heldOut?.alias, () => host.plan(cell, rules, own)));
    if (spec) return spec;
  }
  throw new UsageError(
    `${shownName(rubric, cell.game)} is not a game that an engine can replay, and the rubric does not say how to launch it.`,
    {
      hint: (option) => `Use \`tickproof capture\` for it, or leave it out with ${option('games')}.`,
    },
  );
}
