// The checks of a game that a desktop hosts.
import { isHosted, isSameVersion, setUpDigest } from '../../../model/desktop.js';
import type { Found } from '../../../model/findings.js';
import type { CapturedRules } from '../../../model/rubric.js';
import type { Checklist } from '../../checklist.js';
import { readDecisions } from '../episode.js';
import { INPUT_EVENTS } from '../layout.js';
import type { SealedEpisode } from './context.js';

function describeVersions({ episode, record }: SealedEpisode, { desktop }: CapturedRules): string[] {
  return Object.entries(desktop?.packages ?? {}).flatMap(([name, wanted]) => {
    const versions = record.hosted?.packages.filter((each) => each.name === name).map(({ version }) => version) ?? [];
    return (versions.length > 0 ? versions : [null])
      .filter((version) => version === null || !isSameVersion(version, wanted))
      .map((version) => (version === null ? 'an unknown version' : `version ${version}`))
      .map((played) => `${episode.id} was played on ${played} of ${name}, and the rubric was made for ${wanted}.`);
  });
}

/** Where the agent answered one picture at a time. A trial's end cuts off its last answer, as a game's end does. */
function timeResponses({ files, episode }: SealedEpisode): Found {
  const decisions = readDecisions(files, episode.folder) ?? [];
  const latencies = decisions.flatMap(({ responseUs }) => (responseUs ? responseUs / 1000 : []));
  if (decisions.length === 0 || latencies.length < decisions.length) return {};
  const endsUnanswered = decisions.at(-1)?.fault !== undefined || decisions.every(({ reply }) => !reply);
  return { latencies, nonces: decisions.map(({ nonce }) => nonce), ...(endsUnanswered && { endsUnanswered }) };
}

/** Discloses how a trial differs from what the rubric asks for, and finds what only a trial has. */
export async function* describeTrial(context: SealedEpisode, rules: CapturedRules): Checklist {
  const { files, episode, record } = context;
  if (!record.hosted) {
    const note = `${episode.id} was captured, so nothing shows that its game was started as the rubric says.`;
    return isHosted(rules) ? yield { notes: [note] } : undefined;
  }
  if (isHosted(rules) && record.hosted.setUp !== setUpDigest(rules)) {
    yield { otherRules: `${episode.id} was started with another command, screen, brief or home than the rubric's.` };
  }
  const kept = record.saves ? 'its last sealed save' : 'none of its progress';
  const lost = (record.hosted.homesLost ?? []).map(
    (seconds) => `At ${Math.round(seconds)} s, ${episode.id} was resumed in a fresh home, with ${kept}.`,
  );
  yield { notes: [...describeVersions(context, rules), ...lost], ...timeResponses(context) };
  const inputs = episode.folder + INPUT_EVENTS;
  if (files.sizes.has(inputs)) yield { inputsDigest: await files.digest(inputs) };
}
