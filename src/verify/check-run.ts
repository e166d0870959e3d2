import type { Checked } from '../grade/episodes.js';
import { noFindings } from '../model/findings.js';
import { checkSubjects } from '../sign/sealed-files.js';
import { bytesIn } from '../store/source.js';
import type { EpisodeJob, JobRunner } from './job.js';
import { jobFor, type PlannedRun } from './plan.js';
import { SUBMISSION_SEAL } from './read-run.js';

/** The jobs of a run, largest first, so that the last to finish is a small one. */
export function listJobs(planned: PlannedRun): EpisodeJob[] {
  const jobs = planned.run.episodes
    .filter(({ problems }) => problems.length === 0)
    .map((each) => jobFor(planned, each));
  const sizes = new Map(jobs.map((job) => [job, bytesIn(job.source)]));
  return jobs.sort((a, b) => (sizes.get(b) ?? 0) - (sizes.get(a) ?? 0));
}

/** Each episode's own checks see only its own nonces. */
function rejectSharedNonces(checked: readonly Checked[]): void {
  const owners = new Map<string, Checked>();
  const sharing = new Set<Checked>();
  for (const each of checked) {
    for (const nonce of each.findings.nonces ?? []) {
      const owner = owners.get(nonce);
      if (!owner) owners.set(nonce, each);
      else if (owner !== each) sharing.add(owner).add(each);
    }
  }
  for (const { findings } of sharing) {
    const message = 'It shares a nonce with another episode of the run. Each observation must have a fresh one.';
    findings.problems.push({ code: 'nonce-reused', message });
  }
}

/** Runs the jobs, and then the checks that span the run. Those add to the run's problems, or to an episode's. */
export async function checkRun(
  planned: PlannedRun,
  jobs: EpisodeJob[],
  runner: Pick<JobRunner, 'run'>,
): Promise<Checked[]> {
  const { run, files, submitted } = planned;
  const inJobs = new Set(jobs.flatMap((job) => job.submitted.map(([name]) => name)));
  const rest = [...(submitted ?? [])].filter(([name]) => !inJobs.has(name) && files.sizes.has(name));
  const [found, changed] = await Promise.all([
    Promise.all(jobs.map(async (job) => [job.episode, await runner.run(job)] as const)),
    checkSubjects(files, rest, SUBMISSION_SEAL),
  ]);
  run.problems = [...run.problems, ...changed];
  const byEpisode = new Map(found);
  const checked = run.episodes.map((entry) => ({ entry, findings: byEpisode.get(entry) ?? noFindings() }));
  rejectSharedNonces(checked);
  return checked;
}
