import { episodeId, isSeed } from '../../model/cell.js';
import { digestOf } from '../../model/digest.js';
import { EvidenceError, ProblemError } from '../../model/errors.js';
import type { Files } from '../../model/files.js';
import { type RunManifest, validate } from '../../model/generated/run.js';
import { parseJson } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import { aliasesOf, type Rubric } from '../../model/rubric.js';
import type { Seal } from '../../sign/seal.js';
import { missingFile, readSeal, sealedFiles } from '../../sign/sealed-files.js';
import { EPISODE_SEAL, MANIFEST, RUN_SEAL } from './layout.js';

/** @throws EvidenceError unless the cells are distinct and within the limits. */
export function parseManifest(bytes: Uint8Array | string): RunManifest {
  const manifest = parseJson(bytes, validate, MANIFEST);
  const place = { file: MANIFEST };
  if (manifest.cells.length > LIMITS.cells) {
    throw new EvidenceError('too-large', `${MANIFEST} plans more than ${LIMITS.cells} cells.`, place);
  }
  const ids = new Set<string>();
  for (const cell of manifest.cells) {
    const id = episodeId(cell);
    if (cell.seed !== null && !isSeed(cell.seed)) {
      throw new EvidenceError('malformed', `${MANIFEST} has a seed that does not fit in 64 bits.`, place);
    }
    if (ids.has(id)) {
      throw new EvidenceError('duplicate-cell', `${MANIFEST} plans ${id} twice.`, { file: `${id}/${EPISODE_SEAL}` });
    }
    ids.add(id);
  }
  return manifest;
}

/** What `run.json` says of the rubric that it is made under. */
export function planOf(rubric: Rubric): Pick<RunManifest, 'rubric' | 'heldOut' | 'salt'> {
  const { name, digest, salt } = rubric;
  const heldOut = aliasesOf(rubric);
  return { rubric: { name, digest }, ...(heldOut && { heldOut }), ...(salt && { salt }) };
}

export interface SealedManifest {
  manifest: RunManifest;
  /** The digest of `run.json`, to which every episode is bound. */
  digest: string;
  seal: Seal<'run'>;
  started: Set<string>;
}

/** @throws EvidenceError unless the run's seal holds, covers `run.json`, and lists only what was planned. */
export function readSealedManifest(files: Files): SealedManifest {
  const seal = readSeal(files, RUN_SEAL, ['run']);
  if (!files.sizes.has(MANIFEST)) throw new ProblemError(missingFile(MANIFEST, RUN_SEAL));
  const bytes = sealedFiles(files, seal.subjects, RUN_SEAL).read(MANIFEST, LIMITS.jsonBytes);
  const manifest = parseManifest(bytes);
  const planned = new Set(manifest.cells.map(episodeId));
  const started = new Set(seal.predicate.started);
  const allowed = new Set([MANIFEST, ...[...started].map((id) => `${id}/${EPISODE_SEAL}`)]);
  if ([...started].some((id) => !planned.has(id)) || [...seal.subjects.keys()].some((name) => !allowed.has(name))) {
    const message = `${RUN_SEAL} lists an episode or a file that ${MANIFEST} did not plan.`;
    throw new EvidenceError('inconsistent', message, { file: RUN_SEAL });
  }
  return { manifest, digest: digestOf(bytes), seal, started };
}
