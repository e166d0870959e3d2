import { resolve } from 'node:path';
import { groupBy } from '../../model/collections.js';
import { hexOf } from '../../model/digest.js';
import { collectProblem, EvidenceError } from '../../model/errors.js';
import type { Files } from '../../model/files.js';
import { validate as isSubmission } from '../../model/generated/ggbench-submission.js';
import { decodeText, parseJson } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import type { Problem } from '../../model/problems.js';
import { filesOf } from '../../store/files.js';
import { foldersWith, rootedAt, type Source } from '../../store/source.js';
import { pathAndAbove } from '../../system/paths.js';
import type { FoundRun, OutputFolder } from '../format.js';
import { differingField } from './difference.js';
import { SUBMISSION } from './layout.js';

const CAMPAIGN = 'campaign.json';
const SUMS = 'SHA256SUMS';
/** Where the `benchmark` command leaves its submission. The first that is there is the one verified. */
const PLACES = ['submission.zip', 'uploads', 'submission'];

/** The output folders of the `benchmark` command, each of which has its submission in up to three forms. */
export async function outputFolders(listing: Source, shown: string, runs: FoundRun[]): Promise<OutputFolder[]> {
  const submissions = runs.filter(({ source }) => source.entries.some(({ name }) => name === SUBMISSION));
  const placed = submissions.flatMap((run) => pathAndAbove(resolve(run.shown)).map((path) => ({ path, run })));
  const within = groupBy(placed, ({ path }) => path);
  const folders: OutputFolder[] = [];
  for (const root of foldersWith(filesOf(listing), CAMPAIGN)) {
    const [main, ...copies] = PLACES.flatMap((place) =>
      (within.get(resolve(shown, root, place)) ?? []).map(({ run }) => ({ place, run, files: filesOf(run.source) })),
    );
    if (!main) continue;

    const output = filesOf(rootedAt(listing, root));
    const problems: Problem[] = [];
    await collectProblem(problems, () => checkCampaign(output, main.files));
    await collectProblem(problems, () => checkSums(output));
    for (const copy of copies) await collectProblem(problems, () => checkCopy(main, copy));
    folders.push({ root, main: main.run, copies: copies.map(({ run }) => run), problems });
  }
  return folders;
}

/** The campaign is the submission less its episodes and ranking. */
function checkCampaign(output: Files, submitted: Files): void {
  const { episode_sha256, ranking, ...due } = parseJson(
    submitted.read(SUBMISSION, LIMITS.jsonBytes),
    isSubmission,
    SUBMISSION,
  );
  const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;
  const odd = differingField(parseJson(output.read(CAMPAIGN, LIMITS.jsonBytes), isObject, CAMPAIGN), due);
  if (!odd) return;
  throw new EvidenceError('inconsistent', `${CAMPAIGN} and ${SUBMISSION} differ in ${odd.field}.`, { file: CAMPAIGN });
}

/** A copy that was not kept is no fault: any one of them is the whole submission. */
async function checkSums(output: Files): Promise<void> {
  if (!output.sizes.has(SUMS)) return;
  for (const line of decodeText(output.read(SUMS, LIMITS.jsonBytes), SUMS).split(/\r?\n/)) {
    if (line === '') continue;
    const [, sum, file] = /^([0-9a-f]{64}) [ *](.+)$/.exec(line) ?? [];
    if (file === undefined) {
      throw new EvidenceError('malformed', `${SUMS} has a line that is not a hash and a path.`, { file: SUMS });
    }
    if (output.sizes.has(file) && hexOf(await output.digest(file)) !== sum) {
      throw new EvidenceError('file-changed', `${file} does not have the hash that ${SUMS} gives it.`, { file });
    }
  }
}

interface Copy {
  place: string;
  files: Files;
}

async function checkCopy(main: Copy, copy: Copy): Promise<void> {
  for (const file of new Set([...main.files.sizes.keys(), ...copy.files.sizes.keys()])) {
    const digestIn = ({ files }: Copy) => (files.sizes.has(file) ? files.digest(file) : undefined);
    if ((await digestIn(main)) === (await digestIn(copy))) continue;
    const message = `${file} is not the same in ${main.place} and in ${copy.place}.`;
    throw new EvidenceError('inconsistent', message, { file, hint: 'Package the submission again.' });
  }
}
