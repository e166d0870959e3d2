import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Snapshot } from '../../model/generated/saves-table.js';
import type { SaveRules } from '../../model/rubric.js';
import { listValues, type SaveListing, type ValueQuery } from '../../saves/list-values.js';
import { snapshotSave, snapshotStart } from '../../saves/snapshot.js';
import { listAround } from '../../store/list-folder.js';
import type { CaptureTables, LooseEvidence } from '../kind.js';

async function readLoose({ path, startSaves }: LooseEvidence, rules: SaveRules) {
  return { start: await snapshotStart(startSaves, rules), end: await snapshotSave(path, rules) };
}

/** Copies the files that an import would seal into `folder`. @throws UsageError */
export async function stageSaves(evidence: LooseEvidence, rules: SaveRules, folder: string): Promise<CaptureTables> {
  const saves = await readLoose(evidence, rules);
  const snapshots = (['start', 'end'] as const).map((kind): Snapshot => {
    const files = [...saves[kind]].map(([path, bytes], n) => {
      writeFileSync(join(folder, `${kind}-${n}`), bytes);
      return [path, `${kind}-${n}`];
    });
    return { kind, seconds: 0, files: Object.fromEntries(files) };
  });
  return { saves: { snapshots } };
}

export async function listLooseValues(
  evidence: LooseEvidence,
  rules: SaveRules,
  query: ValueQuery,
): Promise<SaveListing> {
  const { start, end } = await readLoose(evidence, rules);
  const present = listAround(evidence.path, true).entries.map(({ name }) => name);
  return listValues({ save: end, start: evidence.startSaves === undefined ? undefined : start, present }, rules, query);
}
