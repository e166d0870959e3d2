import { summariseLatency } from '../../grade/statistics.js';
import type { ReplayRequest } from '../../model/engine.js';
import { EvidenceError, UnscoredError } from '../../model/errors.js';
import type { Files } from '../../model/files.js';
import { validate as isLine } from '../../model/generated/ggbench-line.js';
import { validate as isManifest, type LedgerManifest } from '../../model/generated/ggbench-manifest.js';
import { validate as isResult, type LedgerResult } from '../../model/generated/ggbench-result.js';
import { validate as isStep, type LedgerStep } from '../../model/generated/ggbench-step.js';
import { conform, parseJson } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import { LEDGER } from './layout.js';
import { type Exact, type Link, parseLink, parseUsualStep } from './link.js';
import { readCounted } from './python-json.js';
import { EVALUATOR_VERSIONS } from './suites.js';

export const LEGACY_DEADLINE_MS = 100;
const NO_HASH = '0'.repeat(64);

export interface Step extends LedgerStep, Exact {}

/** The two ends of a ledger, which are all that a run needs of it. */
export interface Summary {
  manifest: LedgerManifest;
  result: LedgerResult;
}

export interface Ledger extends Summary {
  /** Its path from the root of the run. */
  file: string;
  steps: Step[];
}

export function readLines(files: Files, file: string): string[] {
  const most = LIMITS.ticks + 2;
  const lines = readCounted(files, file, LIMITS.logBytes).split('\n', most + 2);
  if (lines.at(-1) === '') lines.pop();
  if (lines.length > most) throw new EvidenceError('too-large', `${file} has over ${LIMITS.ticks} steps.`, { file });
  return lines;
}

export function parseLinks(lines: string[], file: string): Link[] {
  return lines.map(
    (text, index) => parseUsualStep(text) ?? parseLink(text, file, index + 1, index === lines.length - 2),
  );
}

export function checkChain(links: Link[], file: string): void {
  links.forEach(({ line, hash }, index) => {
    const follows = line.sequence === index && line.previous === (links[index - 1]?.hash ?? NO_HASH);
    if (follows && line.hash === hash) return;
    const cause = follows ? 'does not have the hash that it states' : 'does not follow the line before it';
    const place = index > 0 && index < links.length - 1 ? { file, tick: index - 1 } : { file };
    const message = `${file}, line ${index + 1}, ${cause}.`;
    throw new EvidenceError('chain-broken', message, {
      ...place,
      hint: 'Submit the ledger as the benchmark wrote it.',
    });
  });
}

/** @throws UnscoredError for a version of the benchmark whose rules are not known. */
export function parseLedger(links: Link[], file: string): Ledger {
  const first = links[0]?.line.payload;
  const last = links.at(-1)?.line.payload;
  if (typeof first?.version === 'string') checkVersion(first.version, file);
  if (first?.type !== 'manifest' || last?.type !== 'result' || links.length < 3) {
    throw new EvidenceError('malformed', `${file} must hold a manifest, one or more steps, and a result.`, { file });
  }
  return {
    file,
    manifest: conform(first, isManifest, file, 1),
    steps: links.slice(1, -1).map((link, index) => parseStep(link, file, index + 2)),
    result: conform(last, isResult, file, links.length),
  };
}

export function checkVersion(version: string, file: string): void {
  if (EVALUATOR_VERSIONS.includes(version)) return;
  const known = `${EVALUATOR_VERSIONS[0]} to ${EVALUATOR_VERSIONS.at(-1)}`;
  const message = `${file} is from GeneralGameBench ${version.slice(0, 40)}, and tickproof knows ${known}.`;
  throw new UnscoredError('engine-version', message, { file, hint: 'Look for a newer tickproof.' });
}

function parseStep({ line, exact }: Link, file: string, lineNumber: number): Step {
  // Its line has been held to a depth already.
  const step = conform(line.payload, isStep, file, lineNumber, Infinity);
  const { startedNs, acceptedNs, answer } = exact;
  if (startedNs === undefined || acceptedNs === undefined) {
    throw new EvidenceError('malformed', `${file}, line ${lineNumber}: nanoseconds must be integers.`, { file });
  }
  return Object.assign(step, { startedNs, acceptedNs, answer });
}

/** Whatever can be made of a ledger's two ends. Saying what is wrong with them is left to the episode's checks. */
export function peekEnds(lines: string[]): Partial<Summary> & { closed: boolean } {
  const readPayload = (text = '') => {
    try {
      return parseJson(text, isLine, LEDGER).payload;
    } catch {
      return undefined;
    }
  };
  const first = readPayload(lines[0]);
  const last = readPayload(lines.findLast((line) => line.trim() !== ''));
  return {
    manifest: isManifest(first) ? first : undefined,
    result: isResult(last) ? last : undefined,
    closed: last?.type === 'result',
  };
}

/** Before 0.5.0, a realtime reply had 100 ms to arrive. */
export function isLegacy(manifest: LedgerManifest): boolean {
  return manifest.latency_policy === undefined && EVALUATOR_VERSIONS.slice(0, 4).includes(manifest.version);
}

/** The benchmark's `latency_eligible`, under the rules of the manifest's version. */
export function isQuickEnough(manifest: LedgerManifest, times: number[], errors: number): boolean {
  if (isLegacy(manifest)) return errors === 0 && times.every((time) => time < LEGACY_DEADLINE_MS);
  return summariseLatency(times)?.passes ?? false;
}

export function requestFor({ manifest, steps }: Ledger): ReplayRequest {
  return {
    game: manifest.game,
    seed: String(manifest.seed),
    limitTicks: manifest.max_steps,
    options: {},
    inputs: steps.map(({ applied_action }, tick) => ({ tick, action: String(applied_action) })),
    ticks: steps.length,
  };
}
