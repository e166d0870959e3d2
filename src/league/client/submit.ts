import { createReadStream, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { digestOfStream } from '../../model/digest.js';
import { UsageError } from '../../model/errors.js';
import { call, type LeagueLink } from '../../record/league/client.js';
import { openSeal } from '../../sign/seal.js';
import { causeOf, readFailureCode } from '../../system/user-file.js';
import type { SubmissionView } from '../api.js';

export const rubricQuery = (rubric?: string) => (rubric === undefined ? '' : `?${new URLSearchParams({ rubric })}`);

async function measure(file: string) {
  try {
    const stats = statSync(file);
    if (stats.isFile() && stats.size > 0)
      return { bytes: stats.size, digest: await digestOfStream(createReadStream(file)) };
  } catch (error) {
    throw new UsageError(`Cannot read ${file}: ${causeOf(error)}.`, { code: readFailureCode(error), cause: error });
  }
  throw new UsageError(`${file} is not a bundle.`, { hint: '`tickproof sign` makes one of a run.' });
}

/** Uploads a bundle, unless the league has it already, and checks the receipt. @throws UsageError */
export async function submitBundle(link: LeagueLink, file: string, rubric?: string) {
  const { digest, bytes } = await measure(file);
  const offer = { json: { digest, bytes, rubric } };
  const known = await call<{ submission: SubmissionView | null }>(link, 'POST', '/api/submissions', offer);
  const upload = { file, type: 'application/zip' };
  const submission =
    known.submission ?? (await call<SubmissionView>(link, 'PUT', `/api/submissions${rubricQuery(rubric)}`, upload));
  const { subjects, predicate } = openSeal(submission.receipt, ['receipt'], "The league's receipt");
  if (predicate.signer !== link.league || subjects.get('bundle.zip') !== digest)
    throw new UsageError(`The receipt is not the league's for ${file}.`);
  return { ...submission, isNew: known.submission === null };
}

/** Asks, ever less often, until the league has verified what it is asked about. */
export async function untilVerified<View>(ask: () => Promise<View>, isWaiting: (view: View) => boolean): Promise<View> {
  for (let pauseMs = 100; ; pauseMs = Math.min(1.5 * pauseMs, 5000)) {
    const view = await ask();
    if (!isWaiting(view)) return view;
    await sleep(pauseMs);
  }
}

export const verdictOn = (link: LeagueLink, id: string) =>
  untilVerified(
    () => call<SubmissionView>(link, 'GET', `/api/submissions/${id}`),
    ({ isWaiting }) => isWaiting,
  );
