import { describeInputs } from '../../../grade/activity.js';
import { UnscoredError } from '../../../model/errors.js';
import type { Findings, Found } from '../../../model/findings.js';
import { isReplayed } from '../../../model/rubric.js';
import { type Checklist, passed } from '../../checklist.js';
import type { EpisodeContext } from '../../format.js';
import { countOnlyAtLimit } from '../../rules.js';
import { ENGINE, LEDGER } from '../layout.js';
import { checkChain, type Ledger, parseLedger, parseLinks, readLines, requestFor } from '../ledger.js';
import { checkManifest, checkResult, checkResultFile } from './claims.js';
import { checkFrameFiles } from './frames.js';
import { checkReplay } from './replay.js';
import { checkDecisions, checkNonces, checkTimings } from './steps.js';

/** In a rubric, this leaves a game's version to the operator's module, with which each ledger must agree. */
const ANY_VERSION = 'any';

const ENDINGS = new Map<string, NonNullable<Findings['ended']>['how']>([
  ['TimeoutError', 'idle-timeout'],
  ['ProtocolError', 'protocol-error'],
  ['BrokenPipeError', 'agent-exited'],
]);

export async function* checklist(context: EpisodeContext): Checklist {
  const { files, episode } = context;
  const file = episode.folder + LEDGER;

  const links = parseLinks(readLines(files, file), file);
  yield passed('chain', checkChain(links, file));
  const ledger = parseLedger(links, file);
  yield passed('manifest', checkManifest(ledger, episode));
  yield passed('nonces', checkNonces(ledger));
  yield passed('timings', checkTimings(ledger));
  yield passed('decisions', checkDecisions(ledger));
  checkResult(ledger);
  yield passed('result', checkResultFile(files, episode.folder, ledger));
  const pictures = checkFrameFiles(files, episode.folder, ledger);
  // The last hash now stands for every file of the episode.
  yield passed('files', { evidence: `sha256:${links.at(-1)?.hash}` });
  yield describeSteps(ledger);

  const { version, outcome } = await checkReplay(await context.engine(ENGINE), ledger, pictures);
  const { aborted, raw_score, score } = ledger.result;
  yield { checks: ['frames', 'outcome'], engine: { name: ENGINE, version } };
  yield { outcome: aborted ? 'unfinished' : outcome, rawScore: raw_score, score };
  yield checkRules(context, ledger, version);
}

function describeSteps(ledger: Ledger): Found {
  const { steps } = ledger;
  const error = steps.at(-1)?.error ?? null;
  const origin = steps[0]?.startedNs ?? 0n;
  const secondsAt = (tick: number) => Number(((steps[tick] ?? steps.at(-1))?.acceptedNs ?? origin) - origin) / 1e9;
  const moves = requestFor(ledger).inputs.filter(({ action }) => action !== '0');
  const timeoutMs = (ledger.manifest.response_timeout_seconds ?? Infinity) * 1000;
  const isLate = steps.some((step) => step.error === null && step.latency_ms > timeoutMs);
  return {
    ...(isLate && { notes: ['The benchmark took a reply after its own timeout. Its whole time is in the latency.'] }),
    ticks: steps.length,
    origin: 'imported',
    ended: error === null ? { how: 'game-over' } : { how: ENDINGS.get(error) ?? 'agent-crashed', cause: error },
    latencies: steps.map(({ latency_ms }) => latency_ms),
    nonces: steps.map(({ nonce }) => nonce),
    wallSeconds: secondsAt(steps.length),
    ...describeInputs(moves, steps.length, secondsAt),
  };
}

function checkRules({ rules }: EpisodeContext, { manifest }: Ledger, version: string): Found {
  if (rules === null) return {};
  if (!isReplayed(rules) || rules.engine !== ENGINE) {
    throw new UnscoredError(
      'rules-differ',
      `The rubric's ${manifest.game} is not GeneralGameBench's game of that name.`,
    );
  }
  if (rules.version !== version && rules.version !== ANY_VERSION) {
    const message = `The rubric asks for version ${rules.version} of ${manifest.game}, and this is version ${version}.`;
    throw new UnscoredError('engine-version', message);
  }
  return countOnlyAtLimit({ played: manifest.max_steps, asked: rules.limitTicks });
}
