import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { episodeId } from '../../model/cell.js';
import { hexOf } from '../../model/digest.js';
import { EvidenceError } from '../../model/errors.js';
import type { Files } from '../../model/files.js';
import { validate as isSubmission, type Submission } from '../../model/generated/ggbench-submission.js';
import { conform, parseJson } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import type { Problem } from '../../model/problems.js';
import { shown } from './difference.js';
import { type Listed, listEpisode, requireTraits, usualTraits } from './episodes.js';
import { LEDGER, REPORT, SUBMISSION } from './layout.js';
import { checkVersion, type Summary } from './ledger.js';
import { canonical, memberOf, readCounted, spell } from './python-json.js';
import { rankingProblem } from './ranking.js';
import { SUITE_SEEDS, SUITE_STEPS, SUITES } from './suites.js';

const inconsistent = (message: string, hint?: string) =>
  new EvidenceError('inconsistent', message, { file: SUBMISSION, hint });

/** Reads a submission, and holds its episodes to everything that it declares. */
export async function readSubmission(
  files: Files,
): Promise<{ submission: Submission; episodes: Listed[]; problems: Problem[] }> {
  const text = readCounted(files, SUBMISSION, LIMITS.jsonBytes);
  const submission = parseSubmission(text);
  checkSuite(submission, hash('sha256', canonical(memberOf(spell(text, SUBMISSION), 'suite') ?? '')));

  const { suite, mode, agent, environment, episode_sha256 } = submission;
  const ids = suite.games.flatMap((game) => suite.seeds.map((seed) => episodeId({ game, seed: String(seed) })));
  if (!isDeepStrictEqual(Object.keys(episode_sha256).sort(), ids.toSorted())) {
    throw inconsistent(`${SUBMISSION} must list exactly the ${ids.length} episodes of ${suite.id}.`);
  }
  const episodes: Listed[] = [];
  for (const id of ids) episodes.push(await listSubmitted(files, id, submission));
  const declared = { agent: agent.name, mode, version: environment.evaluator_version, max_steps: suite.max_steps };
  requireTraits(episodes, { ...usualTraits(episodes), ...declared });

  const problems = strayFiles(files, new Set(ids));
  const [first, ...rest] = episodes.filter(isWhole);
  if (first && rest.length + 1 === episodes.length) {
    const problem = rankingProblem(submission.ranking[0] ?? {}, [first, ...rest], SUBMISSION);
    if (problem) problems.push(problem);
  }
  return { submission, episodes, problems };
}

/** The version comes first, since a later release may have other fields. */
function parseSubmission(text: string): Submission {
  const stated = parseJson(text, (_): _ is Partial<Submission> | null => true, SUBMISSION);
  const version = stated?.environment?.evaluator_version;
  if (typeof version === 'string') checkVersion(version, SUBMISSION);
  return conform(stated, isSubmission, SUBMISSION);
}

function checkSuite({ suite, suite_sha256 }: Submission, sha256: string): void {
  if (sha256 !== suite_sha256) throw inconsistent(`The suite in ${SUBMISSION} does not have the hash that it states.`);
  const known = SUITES.find(({ id }) => id === suite.id);
  if (!known)
    throw inconsistent(`${SUBMISSION} declares the suite ${shown(suite.id)}, which the benchmark does not have.`);
  const declared = [suite.games, suite.seeds, suite.max_steps, sha256];
  if (!isDeepStrictEqual(declared, [known.games, SUITE_SEEDS, SUITE_STEPS, known.sha256 ?? sha256])) {
    throw inconsistent(
      `${SUBMISSION} has changed the definition of ${known.id}.`,
      'Submit one of the suites as it is.',
    );
  }
}

async function listSubmitted(files: Files, id: string, submission: Submission): Promise<Listed> {
  const episode = await listEpisode(files, `episodes/${id}/`, false);
  const { problems, folder } = episode.entry;
  const file = folder + LEDGER;
  if (problems.length === 0 && hexOf(await files.digest(file)) !== submission.episode_sha256[id]) {
    const message = `${file} does not have the hash that ${SUBMISSION} gives it.`;
    problems.push({ code: 'file-changed', message, file });
  }
  return episode;
}

function isWhole(episode: Listed): episode is Listed & Summary {
  return episode.manifest !== undefined && episode.result !== undefined && episode.entry.problems.length === 0;
}

/** Those inside an episode's folder are left to its checks. */
function strayFiles(files: Files, ids: Set<string>): Problem[] {
  const belongs = (name: string) =>
    name === SUBMISSION || name === REPORT || ids.has(/^episodes\/([^/]+)\//.exec(name)?.[1] ?? '');
  const [file, ...others] = [...files.sizes.keys()].filter((name) => !belongs(name));
  if (file === undefined) return [];
  const which = others.length > 0 ? `${file} and ${others.length} more are` : `${file} is`;
  return [
    {
      code: 'file-unlisted',
      message: `${which} no part of a submission.`,
      file,
      hint: 'Submit it as it was packaged.',
    },
  ];
}
