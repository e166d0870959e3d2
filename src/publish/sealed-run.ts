// A run whose episodes a browser can play needs no second verification. Its seals show that these are the very logs
// that its sheet judged, and each page checks every frame that it draws against them.
import type { SealedClaim } from '../formats/format.js';
import { unlessProblem } from '../model/errors.js';
import { noFindings } from '../model/findings.js';
import type { Sheet, SheetEpisode } from '../model/generated/sheet.js';
import { type LoadedRubric, rulesOf } from '../model/rubric.js';
import type { EpisodeEntry } from '../model/run.js';
import { secretsOf, wasRecordedUnder } from '../rubric/secrets.js';
import { checkSubjects } from '../sign/sealed-files.js';
import type { OpenedRun, RunOpener } from '../verify/open-run.js';
import type { PlannedRun } from '../verify/plan.js';
import { SUBMISSION_SEAL } from '../verify/read-run.js';
import { automaticOf } from './may-publish.js';

type RunUnderRubric = PlannedRun & { rubric: LoadedRubric };

/** A finished run, recorded under this rubric, whose every file is as it was sealed. Nothing of it was replayed. */
export interface SealedRun {
  planned: RunUnderRubric;
  episodes: (SealedClaim & { entry: EpisodeEntry })[];
}

/** Null for any other run, which only its checks can tell of. */
export async function readSealedRun(planned: RunUnderRubric): Promise<SealedRun | null> {
  const { run, files, submitted, located, rubric } = planned;
  const { seals } = located.format;
  if (!seals || run.problems.length > 0 || !wasRecordedUnder(rubric.rubric, run)) return null;
  if ((await checkSubjects(files, [...(submitted ?? [])], SUBMISSION_SEAL)).length > 0) return null;
  const episodes: SealedRun['episodes'] = [];
  for (const entry of run.episodes) {
    if (entry.problems.length > 0 || !rulesOf(rubric.rubric, entry.game)) return null;
    const sealed = await unlessProblem(() => seals.claimOf(files, entry));
    if (!sealed) return null;
    episodes.push({ ...sealed, entry });
  }
  return { planned, episodes };
}

function endsAsClaimed(episode: SheetEpisode, { outcome, ticks, score }: NonNullable<SealedClaim['replay']>): boolean {
  const judged = automaticOf(episode);
  const isSame = episode.outcome === outcome && episode.ticks === ticks;
  return isSame && judged.verdict === 'verified' && judged.score === (outcome === 'unfinished' ? 0 : score);
}

/** The run as its sheet tells it. Null unless the sheet has verified each public episode just as it was sealed. */
export async function openAsJudged(
  { planned, episodes }: SealedRun,
  published: Sheet,
  { contextOf }: RunOpener,
): Promise<OpenedRun | null> {
  const { run, located, rubric } = planned;
  const byEvidence = new Map(episodes.map((each) => [each.evidence, each]));

  async function isAsSealed(episode: SheetEpisode): Promise<boolean> {
    if (episode.evidence === undefined) return automaticOf(episode).verdict === 'unscored';
    const { entry, replay } = byEvidence.get(episode.evidence) ?? {};
    if (!entry) return false;
    if (rulesOf(rubric.rubric, entry.game)?.heldOut) return episode.heldOut === true;
    if (entry.id !== episode.id || entry.game !== episode.game || !replay || !endsAsClaimed(episode, replay))
      return false;
    const engine = await unlessProblem(() => contextOf(planned, entry).engine(replay.engine));
    return engine?.digestInPage !== undefined && engine.digestInPage === replay.frameDigest;
  }
  for (const episode of published.episodes) if (!(await isAsSealed(episode))) return null;

  // Whose run it is, and what it must hide, are never taken from the sheet.
  const sheet = { ...published, agent: run.agent, secrets: secretsOf(rubric.rubric, run) };
  return {
    planned,
    sheet,
    episode(id) {
      const episode = sheet.episodes.find((each) => each.id === id);
      const entry = episodes.find(({ evidence }) => evidence === episode?.evidence)?.entry;
      if (!episode || !entry) throw new Error('An episode that was not played cannot be opened.');
      const [checked, context] = [{ entry, findings: noFindings() }, contextOf(planned, entry)];
      return { sheet, episode, run: located, format: located.format, rubric, checked, context, async close() {} };
    },
  };
}
