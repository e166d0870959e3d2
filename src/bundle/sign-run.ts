import type { Format } from '../formats/format.js';
import { ProblemError, UsageError, withLead } from '../model/errors.js';
import type { AgentLabels } from '../model/generated/run.js';
import { type Problem, verdictOf } from '../model/problems.js';
import { count, firstFew } from '../model/wording.js';
import { rubricNamedBy } from '../rubric/find.js';
import { type KeySource, loadKey } from '../sign/keys.js';
import { fingerprintOf } from '../sign/public-key.js';
import { checkSubjects } from '../sign/sealed-files.js';
import { filesOf } from '../store/files.js';
import { entriesUnder } from '../store/source.js';
import { checkOutside } from '../system/paths.js';
import { checkReplaceable } from '../system/write-whole.js';
import { openLocator } from '../verify/locate.js';
import { type OpenRun, readRun, SUBMISSION_SEAL } from '../verify/read-run.js';
import { writeBundle } from './write-bundle.js';

export interface SignOptions extends Partial<AgentLabels> {
  /** The default is the user's own. */
  key?: KeySource;
  /** States that the signer ran the agent, with no way for it to reach the key, the seeds or the game's state. */
  witnessed?: boolean;
  onNotice?(notice: string): void;
}

export interface Signed {
  files: number;
  fingerprint: string;
}

/** A file that no seal lists is left out. Anything else that is wrong would only be rejected later. */
function refuseFor(problems: readonly Problem[]): void {
  const fatal = problems.find((each) => each.code !== 'file-unlisted' && verdictOf([each]) === 'rejected');
  if (fatal) throw new ProblemError(fatal);
}

async function checkSeals({ seals }: Format, { run, source }: OpenRun, witnessed: boolean): Promise<void> {
  if (!seals) return;
  for (const episode of run.episodes) {
    const files = filesOf({ path: source.path, entries: entriesUnder(source.entries, episode.folder) });
    refuseFor(await seals.check(files, episode));
    if (witnessed && (await seals.isSimulated(files, episode))) {
      throw new UsageError(
        (option) => `${option('witnessed')} is refused for a built-in agent, since it sees the state of the game.`,
      );
    }
  }
}

/**
 * Packs a run of any format into a bundle under the submitter's seal. It replays nothing.
 * @throws UsageError where the run's own seals do not hold, or `out` cannot be written.
 */
export async function signRun(path: string, out: string, options: SignOptions): Promise<Signed> {
  const { witnessed = false, name, model, harness, hardware, onNotice } = options;
  const key = loadKey(options.key, onNotice);
  const locator = openLocator(options);
  try {
    const located = await locator.locateOne(path);
    if (located.only !== null) throw new UsageError(`${path} is one episode.`, { hint: 'Give the folder of its run.' });
    checkOutside(out, [located]);
    checkReplaceable(out, /^PK/, 'a zip');
    const open = await readRun(located);
    const { run, files } = open;
    refuseFor(run.problems);
    refuseFor(await checkSubjects(files, open.submitted ?? [], SUBMISSION_SEAL));
    await checkSeals(located.format, open, witnessed);
    const renames = [name, model, harness, hardware].some((label) => label !== undefined);
    const others = run.signers.filter(({ publicKey }) => publicKey !== key.publicKey);
    if (renames && others.some((each) => each.sealed === 'run' && each.witnessed)) {
      throw new UsageError(`${path} was witnessed by another key, so what played cannot be changed.`, {
        code: 'conflict',
      });
    }

    const contents = await located.format.bundle(files, run);
    const statement = { witnessed, ...(renames && { agent: { name, model, harness, hardware } }) };
    await writeBundle(out, files, contents, statement, key);
    const kept = new Set(contents.names);
    const left = [...files.sizes.keys()].filter((file) => !kept.has(file));
    const named = run.heldOut ? count(left.length, 'file') : firstFew(left);
    if (left.length > 0) onNotice?.(`Left out, since they are not evidence: ${named}.`);
    for (const notice of contents.notices ?? []) onNotice?.(notice);
    if (run.rubric?.digest !== undefined && !rubricNamedBy(run.rubric)) {
      onNotice?.(
        'A bundle is private: it shows every game that was played, held-out ones too. Send it only to the operator.',
      );
    }
    return { files: kept.size, fingerprint: fingerprintOf(key.publicKey) };
  } catch (error) {
    throw error instanceof ProblemError ? withLead(`Cannot sign ${path}:`, error) : error;
  } finally {
    locator.close();
  }
}
