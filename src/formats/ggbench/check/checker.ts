import { describeInputs } from '../../../grade/activity.js';
import { UnscoredError } from '../../../model/errors.js';
import type { Findings, Playback } from '../../../model/findings.js';
import type { Checker, Checking } from '../../checker.js';
import { checkChain, frameFile, LEDGER, type Ledger, parseLedger, parseLinks, readLines } from '../ledger.js';
import { checkManifest, checkResult, checkResultFile } from './claims.js';
import { checkFrameFiles } from './frames.js';
import { checkReplay, requestOf } from './replay.js';
import { checkDecisions, checkNonces, checkTimings } from './steps.js';

const ENGINE = 'ggbench';
/** In a rubric, this leaves a game's version to the operator's module, with which each ledger must agree. */
const ANY_VERSION = 'any';

const ENDINGS = new Map<string, NonNullable<Findings['ended']>['how']>([
  ['TimeoutError', 'idle-timeout'],
  ['ProtocolError', 'protocol-error'],
  ['BrokenPipeError', 'agent-exited'],
]);

async function check(checking: Checking): Promise<void> {
  const { files, episode, findings } = checking;
  const passed = (...names: string[]) => findings.checks.push(...names);
  const file = episode.folder + LEDGER;

  const links = parseLinks(readLines(files, file), file);
  checkChain(links, file);
  passed('chain');
  const ledger = parseLedger(links, file);
  checkManifest(ledger, episode);
  passed('manifest');
  checkNonces(ledger);
  passed('nonces');
  checkTimings(ledger);
  passed('timings');
  checkDecisions(ledger);
  passed('decisions');
  checkResult(ledger);
  checkResultFile(files, episode.folder, ledger);
  passed('result');
  const pictures = checkFrameFiles(files, episode.folder, ledger);
  passed('files');
  // The last hash now stands for every file of the episode.
  findings.evidence = `sha256:${links.at(-1)?.hash}`;
  Object.assign(findings, factsOf(ledger));

  const { version, outcome } = await checkReplay(await checking.engine(ENGINE), ledger, pictures);
  passed('frames', 'outcome');
  findings.engine = { name: ENGINE, version };
  findings.outcome = ledger.result.aborted ? 'unfinished' : outcome;
  findings.rawScore = ledger.result.raw_score;
  findings.score = ledger.result.score;
  checkRules(checking, ledger, version);
}

function factsOf(ledger: Ledger): Partial<Findings> {
  const { steps } = ledger;
  const error = steps.at(-1)?.error ?? null;
  const origin = steps[0]?.startedNs ?? 0n;
  const secondsAt = (tick: number) => Number(((steps[tick] ?? steps.at(-1))?.acceptedNs ?? origin) - origin) / 1e9;
  const moves = requestOf(ledger).inputs.filter(({ action }) => action !== '0');
  return {
    ticks: steps.length,
    origin: 'imported',
    ended: error === null ? { how: 'game-over' } : { how: ENDINGS.get(error) ?? 'agent-crashed', cause: error },
    latencies: steps.map(({ latency_ms }) => latency_ms),
    nonces: steps.map(({ nonce }) => nonce),
    wallSeconds: secondsAt(steps.length),
    ...describeInputs(moves, steps.length, secondsAt),
  };
}

function checkRules({ rules, findings }: Checking, { manifest }: Ledger, version: string): void {
  if (rules === null) return;
  if (rules.evidence !== 'replay' || rules.engine !== ENGINE) {
    throw new UnscoredError(
      'rules-differ',
      `The rubric's ${manifest.game} is not GeneralGameBench's game of that name.`,
    );
  }
  if (rules.version !== version && rules.version !== ANY_VERSION) {
    const message = `The rubric asks for version ${rules.version} of ${manifest.game}, and this is version ${version}.`;
    throw new UnscoredError('engine-version', message);
  }
  if (rules.limitTicks !== manifest.max_steps) {
    findings.otherRules = `Episodes were played to a horizon of ${manifest.max_steps} steps, and the rubric's is ${rules.limitTicks}, so they do not count. Use \`tickproof rubric derive\` to score them.`;
  }
}

async function playback({ files, episode }: Checking): Promise<Playback> {
  const file = episode.folder + LEDGER;
  const ledger = parseLedger(parseLinks(readLines(files, file), file), file);
  return {
    engine: ENGINE,
    request: requestOf(ledger),
    ticksPerSecond: null,
    decisions: ledger.steps.map(({ reply, error, latency_ms }, tick) => ({
      tick,
      reply: error === null ? JSON.stringify(reply) : `${error}: ${JSON.stringify(reply)}`,
      milliseconds: latency_ms,
    })),
    pictures: ledger.steps.map((_, tick) => frameFile(episode.folder, tick)),
  };
}

export const ggbenchChecker: Checker = { check, playback };
