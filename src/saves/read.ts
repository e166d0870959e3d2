import type { Answer } from '../grade/conditions.js';
import { compareText } from '../model/cell.js';
import { EvidenceError } from '../model/errors.js';
import type { Files } from '../model/files.js';
import type { Snapshot } from '../model/generated/saves-table.js';
import { describeBytes, LIMITS } from '../model/limits.js';
import type { SaveRules } from '../model/rubric.js';
import { compileTest, decideSave, either, type SaveTest, testsOf } from './conditions.js';
import { SaveDamage, SaveTooLarge } from './damage.js';
import { type FileMatch, fileMatcher } from './globs.js';
import type { DamagedFile, Progress, SaveState } from './ladder.js';
import { parseSave, unpack } from './parse.js';
import { digestValues } from './value-digest.js';

type Answers = Map<SaveTest, Answer | undefined>;

/** All that is kept of a file, so that memory does not grow with the size of the saves. */
interface FileAnswers {
  answers: Answers;
  damage?: SaveDamage;
  substance?: string;
}

/** Reads one snapshot, whose sealed files lie under `folder`. @throws EvidenceError when it is over a limit. */
export type SnapshotReader = (snapshot: Snapshot, folder: string) => Promise<SaveState>;

function judge(rules: SaveRules, owners: Map<string | null, Answers>): Pick<SaveState, 'shared' | 'players' | 'signs'> {
  const signs = new Map<string, string>();
  function judgePlayer(player: string | null): Progress {
    const answerTo = (test: SaveTest) => either(owners.get(player)?.get(test), owners.get(null)?.get(test));
    for (const { sign, when } of rules.cheats ?? []) {
      const { holds, detail } = decideSave(when, answerTo);
      // Beside players, the shared files alone are not a save that anyone has.
      if (holds && !signs.has(sign) && (player !== null || names.length === 0)) signs.set(sign, detail);
    }
    const rungs = rules.ladder.map(({ when }) => decideSave(when, answerTo));
    return { player, rungs: rungs.map(({ holds, detail }) => ({ met: holds === true, detail })) };
  }
  const names = [...owners.keys()].filter((player) => player !== null).sort(compareText);
  const shared = judgePlayer(null);
  const players = names.map(judgePlayer);
  return { shared, players, signs: [...signs].map(([sign, detail]) => ({ sign, detail })) };
}

/**
 * Reads the snapshots of one episode. A file that several of them hold is parsed once. Their `substance` is left
 * empty unless the episode was `interrupted`, since only the two sides of a gap are compared.
 */
export function snapshotReader(
  files: Pick<Files, 'sizes' | 'read'>,
  rules: SaveRules,
  { interrupted = false } = {},
): SnapshotReader {
  const compared = new Set(interrupted ? testsOf({ ladder: rules.ladder }).map(({ file }) => file) : []);
  const kindsOf = fileMatcher(rules);
  // A reviewer needs every value behind a sign, and one is enough to earn a rung.
  const ofSigns = new Set(testsOf({ ladder: [], cheats: rules.cheats }));
  const tests = testsOf(rules).map((test) => ({ test, run: compileTest(test, ofSigns.has(test)) }));
  const known = new Map<string, FileAnswers>();
  let unpacked = 0;

  function readUnpacked(file: string): Buffer {
    const size = files.sizes.get(file) ?? 0;
    if (size > LIMITS.saveBytes) throw new SaveTooLarge(`it is over the limit of ${describeBytes(LIMITS.saveBytes)}`);
    if (unpacked > LIMITS.episodeSaveBytes) {
      const message = `The saves unpack to more than the limit of ${describeBytes(LIMITS.episodeSaveBytes)}.`;
      throw new EvidenceError('too-large', message, { file });
    }
    // A file that fails to unpack may have taken all the work that one is allowed.
    unpacked += LIMITS.saveBytes;
    const bytes = unpack(files.read(file, LIMITS.saveBytes));
    unpacked += bytes.length - LIMITS.saveBytes;
    return bytes;
  }

  async function readFile(
    path: string,
    file: string,
    { kind, reading }: FileMatch,
    companion?: string,
  ): Promise<FileAnswers> {
    const own = tests.filter(({ test }) => test.file === kind);
    try {
      const document = await parseSave(reading, readUnpacked(file), companion ? readUnpacked(companion) : undefined);
      return {
        answers: new Map(own.map(({ test, run }) => [test, run(document, path) ?? undefined])),
        substance: compared.has(kind) ? digestValues(document, rules.files[kind]?.incidental ?? []) : undefined,
      };
    } catch (error) {
      if (!(error instanceof SaveDamage)) throw error;
      const unknown = { holds: null, detail: `${path} cannot be read` };
      return { answers: new Map(own.map(({ test }) => [test, unknown])), damage: error };
    }
  }

  return async ({ kind, seconds, files: held }, folder) => {
    const owners = new Map<string | null, Answers>();
    const damaged: DamagedFile[] = [];
    const kinds = new Set<string>();
    const substance = new Map<string, string>();
    for (const path of Object.keys(held).sort(compareText)) {
      const file = folder + held[path];
      for (const match of kindsOf(path.normalize('NFC'))) {
        const beside = match.companion && held[match.companion];
        const companion = beside && folder + beside;
        const key = JSON.stringify([match.kind, path, file, companion]);
        const read = known.get(key) ?? (await readFile(path, file, match, companion));
        known.set(key, read);
        kinds.add(match.kind);
        if (read.substance) substance.set(path, (substance.get(path) ?? '') + read.substance);
        if (read.damage)
          damaged.push({ path, file, cause: read.damage.message, isTooLarge: read.damage instanceof SaveTooLarge });
        const answers: Answers = owners.get(match.player) ?? new Map();
        owners.set(match.player, answers);
        for (const [test, answer] of read.answers) answers.set(test, either(answers.get(test), answer));
      }
    }
    return { kind, seconds, kinds: [...kinds], damaged, substance, ...judge(rules, owners) };
  };
}

/** Reads a save that is in memory, as `snapshotSave` gives it. */
export function readSave(save: ReadonlyMap<string, Buffer>, rules: SaveRules): Promise<SaveState> {
  const sizes = new Map([...save].map(([path, bytes]) => [path, bytes.length]));
  const read = snapshotReader({ sizes, read: (path) => save.get(path) ?? Buffer.alloc(0) }, rules);
  return read(
    { kind: 'interval', seconds: 0, files: Object.fromEntries([...save.keys()].map((path) => [path, path])) },
    '',
  );
}

/** A text that changes when a player's rungs or the signs of cheating do, for a recorder. Null for a damaged save. */
export async function describeMilestones(save: ReadonlyMap<string, Buffer>, rules: SaveRules): Promise<string | null> {
  const { damaged, shared, players, signs } = await readSave(save, rules);
  const met = [shared, ...players].map(({ player, rungs }) => [player, rungs.map((rung) => rung.met)]);
  return damaged.length > 0 ? null : JSON.stringify([met, signs.map(({ sign }) => sign)]);
}
