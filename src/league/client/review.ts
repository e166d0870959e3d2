import { createWriteStream, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type SignReviewOptions, signReview } from '../../audit/review.js';
import { hexOf } from '../../model/digest.js';
import type { Sheet } from '../../model/generated/sheet.js';
import type { TrustFile } from '../../model/generated/trust.js';
import { call, type LeagueLink, patiently, request, unreachable } from '../../record/league/client.js';
import type { RubricSource } from '../../rubric/source.js';
import { makeScratch } from '../../system/scratch.js';
import type { CaseFile, DisputeView, OpenCases, RunView } from '../api.js';
import { runIdIn } from '../run-id.js';
import { rubricQuery, untilVerified } from './submit.js';

export const listCases = (link: LeagueLink) => call<OpenCases>(link, 'GET', '/api/cases');

/** Downloads a run into a temporary folder, with the options that judge it as the league does. Close it after use. */
export async function fetchCase(link: LeagueLink, given: string, rubric?: string) {
  const found = await call<CaseFile>(link, 'GET', `/api/cases/${runIdIn(given)}${rubricQuery(rubric)}`);
  const scratch = makeScratch();
  const path = join(scratch.path, `${found.run}.zip`);
  try {
    await patiently(async () => {
      const body = await request(link, 'GET', `/api/cases/${found.run}/run.zip`);
      await pipeline(body, createWriteStream(path)).catch((error) => Promise.reject(unreachable(link.url, error)));
    });
  } catch (error) {
    scratch.remove();
    throw error;
  }
  const options = { rubric: found.rubric as RubricSource, trust: found.trust as TrustFile, reviews: found.reviews };
  return { run: found.run, rubric: found.digest, path, folder: scratch.path, options, close: scratch.remove };
}

interface LeagueReviewOptions extends Omit<SignReviewOptions, 'key' | 'trust' | 'rubric' | 'replaces'> {
  /** A name or a digest. The default is the rubric that the run came in under. */
  rubric?: string;
  /** Each is the start of a review's digest, or its file. */
  replaces?: readonly string[];
}

/** Signs a review of a league's run, hands it in, and gives the run's new sheet. @throws UsageError */
export async function reviewInLeague(link: LeagueLink, given: string, episode: string, options: LeagueReviewOptions) {
  const found = await fetchCase(link, given, options.rubric);
  const { reviews, ...judging } = found.options;
  const isNamed = (digest: string, start: string) =>
    start.length >= 12 && (digest.startsWith(start) || hexOf(digest).startsWith(start));
  const replaces = options.replaces?.map((each) => reviews.find(({ digest }) => isNamed(digest, each)) ?? each);
  let digest: string;
  try {
    const signed = await signReview(found.path, episode, { ...options, ...judging, replaces, key: link.key });
    const file = join(found.folder, 'attachment');
    for (const bytes of signed.attachments.values()) {
      writeFileSync(file, bytes);
      await call(link, 'PUT', '/api/attachments', { file, type: 'application/octet-stream' });
    }
    ({ digest } = await call<{ digest: string }>(link, 'POST', '/api/reviews', { json: { seal: signed.seal } }));
  } finally {
    found.close();
  }
  options.onNotice?.(`The league took the review ${digest}, and is verifying the run again.`);
  const ask = async () =>
    (await call<RunView>(link, 'GET', `/api/runs/${found.run}`)).gradings.find(({ rubric }) => rubric === found.rubric);
  const grading = await untilVerified(ask, (each) => each?.isWaiting === true);
  return { digest, sheet: JSON.parse(grading?.sheet ?? '') as Sheet };
}

/** Closes an episode's open disputes, and leaves its verdict. @throws UsageError */
export function dismissDisputes(
  link: LeagueLink,
  given: string,
  json: { episode: string; reason: string },
  rubric?: string,
) {
  const path = `/api/cases/${runIdIn(given)}/dismissal${rubricQuery(rubric)}`;
  return call<{ disputes: DisputeView[] }>(link, 'POST', path, { json });
}
