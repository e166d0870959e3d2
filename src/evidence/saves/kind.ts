import type { AuditSnapshot } from '../../model/generated/audit.js';
import type { Snapshot } from '../../model/generated/saves-table.js';
import type { SaveRules } from '../../model/rubric.js';
import { SAVE_FORMATS } from '../../saves/formats/table.js';
import type { CapturedKind } from '../kind.js';
import { ladderFaults } from '../ladder-faults.js';

function describeSnapshots(snapshots: readonly Snapshot[]): AuditSnapshot[] {
  return snapshots.map(({ kind, seconds, files }, n) => {
    const before = snapshots[n - 1]?.files ?? {};
    const changed = Object.keys({ ...before, ...files }).filter((path) => before[path] !== files[path]);
    return { kind, seconds, changed: changed.sort() };
  });
}

/** Snapshots of a game's save files. */
export const saves: CapturedKind<SaveRules> = {
  check: 'saves',
  table: 'saves',
  *faults(game, rules) {
    const [unknown] = Object.entries(rules.files).find(([, { format }]) => !SAVE_FORMATS.has(format)) ?? [];
    if (unknown)
      yield `games.${game}.files.${unknown}.format must be one of ${JSON.stringify([...SAVE_FORMATS.keys()])}`;
    yield* ladderFaults(game, rules);
  },
  tryRules: async (game, rules) => (await import('../../saves/check-rules.js')).checkSaveRules(game, rules),
  grade: async (episode, rules) => (await import('./grade.js')).gradeSaves(episode, rules),
  loose: { noun: "a save's folder", isFolder: true },
  stage: async (...given) => (await import('./stage.js')).stageSaves(...given),
  listValues: async (...given) => (await import('./stage.js')).listLooseValues(...given),
  show: (tables) => ({ snapshots: describeSnapshots(tables.saves?.snapshots ?? []) }),
  withoutTables: 'Its saves cannot be shown until episode.json lists them.',
};
