import { UsageError } from '../model/errors.js';
import { fingerprintOf } from '../sign/public-key.js';
import { changeTrustedKey, findTrustedKey, type ListedKey, type PublicKeySource } from '../sign/trust.js';
import { type ReadSheetsOptions, type SheetSource, type StoredSheet, storedSheets } from './read-sheets.js';

/** The digests of what the key stands behind on one sheet: its run, its reviews and its seal. */
function signedBy(key: string, { sheet, seal }: StoredSheet): string[] {
  const reviews = sheet.episodes.flatMap((episode) => episode.reviews ?? []);
  return [
    ...(sheet.signers.some(({ fingerprint }) => fingerprint === key) ? [sheet.evidence] : []),
    ...reviews.filter(({ reviewer }) => reviewer.fingerprint === key).map(({ digest }) => digest),
    ...(seal && fingerprintOf(seal.predicate.signer) === key ? [seal.digest] : []),
  ];
}

/**
 * Has a key vouch for nothing more. What these sheets show that it signed stays good, and is listed by digest,
 * since a date would be its holder's own word. @throws UsageError
 */
export function retireTrustedKey(
  file: string,
  wanted: PublicKeySource,
  sheets: readonly SheetSource[],
  { onSetAside }: Pick<ReadSheetsOptions, 'onSetAside'> = {},
): Required<ListedKey> {
  const key = findTrustedKey(file, wanted);
  if (key.retired) {
    const hint = 'Retiring it again would keep what it has signed since.';
    throw new UsageError(`${file} has listed "${key.name}" as retired since ${key.retired.at}.`, {
      code: 'conflict',
      hint,
    });
  }
  const keeps = new Set<string>();
  for (const sheet of storedSheets(sheets, onSetAside))
    for (const digest of signedBy(key.fingerprint, sheet)) keeps.add(digest);
  const at = new Date().toISOString();
  changeTrustedKey(file, key, (entry) => [{ ...entry, retired: { at, keeps: [...keeps].sort() } }]);
  return { ...key, retired: { at, keeps } };
}
