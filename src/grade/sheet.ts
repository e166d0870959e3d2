import { cellKey } from '../model/cell.js';
import { isHosted } from '../model/desktop.js';
import { digestOf } from '../model/digest.js';
import type { Prices } from '../model/generated/prices.js';
import type { Sheet, SheetEpisode, SheetRubric } from '../model/generated/sheet.js';
import { SHEET_HINTS } from '../model/hints.js';
import { breaksSeal, type Problem } from '../model/problems.js';
import { cellsOf, isCaptured, type LoadedRubric, type Rubric, rulesOf } from '../model/rubric.js';
import type { Run } from '../model/run.js';
import { describeSigner, type Trust, trustOver } from '../sign/trust.js';
import { poolActivity } from './activity.js';
import { costNotes, costOf, pricesDigest } from './cost.js';
import { type Checked, listProblems, sheetEpisodes } from './episodes.js';
import { entrantOf, fairPlayNotes, isolationOf, seedKind, unfairBecause } from './fair-play.js';
import { poolLatency } from './latency.js';
import { stateProofs } from './proofs.js';
import { applyReviews, type CheckedReview, resealedNotes } from './reviews.js';
import { provisionalBecause, trustLevel, untrustedSigners } from './standing.js';
import { roundScore, SPEED_WEIGHT, weightedScore } from './statistics.js';
import { scoreSuite } from './suite.js';

/** What the operator brings to the grading. */
export interface Policy {
  rubric: LoadedRubric | null;
  /** In place of the rubric's own table. */
  prices: Prices | null;
  trust: Trust | null;
  requireTrusted: boolean;
  reviews: readonly CheckedReview[];
  /** The version of tickproof. */
  version: string;
}

function describeRubric({ rubric, builtIn }: LoadedRubric, run: Run): SheetRubric {
  const { name, version, digest, aggregate, speedWeight, custom = false } = rubric;
  const recorded = run.rubric?.digest;
  const overridden = run.rubric &&
    recorded &&
    recorded !== digest && { recordedUnder: { name: run.rubric.name, digest: recorded } };
  return { name, version, digest, aggregate, builtIn, custom, speedWeight, ...overridden };
}

function runProblems(run: Run, checked: readonly Checked[], policy: Policy): Problem[] {
  const problems = [...run.problems, ...(policy.requireTrusted ? untrustedSigners(run, policy.trust) : [])];
  const paces = policy.rubric?.rubric.paces;
  if (paces && run.pace !== null && !paces.includes(run.pace)) {
    problems.push({
      code: 'rules-differ',
      message: `The run's pace is ${run.pace}, and the rubric allows only ${paces.join(', ')}.`,
    });
  }
  const cells = new Set(policy.rubric ? cellsOf(policy.rubric.rubric, run.drawn).map(cellKey) : []);
  for (const { entry, findings } of checked) {
    if (findings.otherRules && cells.has(cellKey(entry)))
      problems.push({ code: 'rules-differ', message: findings.otherRules });
  }
  return problems;
}

/** The way on for a run that does not fill its rubric. One that planned a cell need only play it. */
function adviseOnCells(run: Run, episodes: readonly SheetEpisode[], rubric: Rubric | null): (string | false)[] {
  const { derive, recordTheRest, captureTheRest, playTheRest, joinTheRest } = SHEET_HINTS;
  if (!rubric) return [episodes.length > 0 && `The run names no rubric. ${derive}`];
  const planned = new Set(run.planned.map(cellKey));
  const played = new Set(run.episodes.map(cellKey));
  const unplayed = episodes.filter((each) => !played.has(cellKey(each)));
  const waiting = unplayed.filter((each) => planned.has(cellKey(each)));
  const toCapture = waiting.filter(({ game }) => run.pace === null && isCaptured(rulesOf(rubric, game)));
  const canJoin = unplayed.every(({ game }) => isHosted(rulesOf(rubric, game)));
  const hasOthers = episodes.some(({ counts }) => !counts);
  return [
    toCapture.length < waiting.length && recordTheRest,
    toCapture.length > 0 && captureTheRest,
    hasOthers && `The run's cells are not the rubric's. ${derive}`,
    !hasOthers && waiting.length < unplayed.length && `${canJoin ? joinTheRest : playTheRest} ${derive}`,
  ];
}

function weigh(rubric: Rubric, { score, outOf, latency }: Pick<Sheet, 'score' | 'outOf' | 'latency'>): number | null {
  const isMean = rubric.aggregate === 'mean';
  const { speedWeight = isMean ? SPEED_WEIGHT : 0 } = rubric;
  if (score === null || !latency || speedWeight === 0 || outOf === 0) return null;
  return weightedScore(isMean ? score : roundScore((score * 100) / outOf), latency.p95, speedWeight);
}

function writeNotes(run: Run, episodes: readonly SheetEpisode[], loaded: LoadedRubric | null): string[] {
  return [
    ...run.notes,
    ...fairPlayNotes(run, episodes, loaded),
    episodes.some(({ origin }) => origin === 'simulated') &&
      'A built-in agent played this run in simulated time, so it has no response times.',
    loaded?.rubric.custom === true && 'The suite is custom: its games, seeds or time limit were taken from a run.',
    ...adviseOnCells(run, episodes, loaded?.rubric ?? null),
  ].filter((note) => note !== false);
}

/**
 * The same for a folder and its bundle, and different once anything is wrong with either. It leaves out the names of
 * damaged files: all else in it is public, so it would confirm a guess at a held-out game's.
 */
function runDigest({ source, agent, agentInDigest = agent, pace, problems }: Run, checked: readonly Checked[]): string {
  const episodes = checked.map(({ findings }) => findings.evidence ?? null).sort();
  const damage = checked.flatMap(({ findings }) => findings.problems).filter(breaksSeal);
  return digestOf(
    JSON.stringify([source, agentInDigest, pace, episodes, [...problems, ...damage].map(({ code }) => code).sort()]),
  );
}

function total(values: (number | undefined)[]): number | null {
  const known = values.filter((value) => value !== undefined);
  return known.length > 0 ? roundScore(known.reduce((sum, value) => sum + value, 0)) : null;
}

/** Turns findings into a sheet, with held-out games still shown. The same arguments give the same sheet. */
export function gradeRun(run: Run, checked: readonly Checked[], policy: Policy): Sheet {
  const { rubric: loaded, reviews } = policy;
  const evidence = runDigest(run, checked);
  const trust = trustOver(policy.trust, evidence);
  const rubric = loaded?.rubric ?? null;
  const prices = policy.prices ?? rubric?.prices ?? null;
  const episodes = sheetEpisodes(checked, rubric, prices, run.drawn).map((each) =>
    applyReviews(each, rubric?.digest, reviews),
  );
  const problems = listProblems(runProblems(run, checked, { ...policy, trust }));
  const suite = rubric
    ? scoreSuite(rubric, episodes, problems.length === 0)
    : { score: null, outOf: 0, interval: null, games: [], gaps: [] };
  const scored = episodes.every(({ verdict }) => verdict !== 'rejected');
  const score = scored ? suite.score : null;

  // Episodes outside the rubric never count, not even towards the times beside the score, unless they are all there is.
  const inRubric = episodes.filter(({ counts, evidence }) => counts && evidence !== undefined);
  const counted = inRubric.length > 0 ? inRubric : episodes;
  const timed = new Set(counted.filter(({ verdict }) => verdict === 'verified').map(({ id }) => id));
  const latency = poolLatency(
    checked.filter(({ entry }) => timed.has(entry.id)).map(({ findings }) => findings),
    rubric?.latencyLimitMs,
  );
  const origins = [...new Set(episodes.flatMap(({ origin }) => origin ?? []))].sort();
  const level = trustLevel(run, trust, origins, [...problems, ...episodes.flatMap((each) => each.problems)]);
  const reasons = [
    ...provisionalBecause({ score, trust: level }, episodes, loaded, trust),
    ...unfairBecause(run, { trust: level }, episodes, loaded, trust),
  ];
  const paid = new Set(counted.map(({ id }) => id));
  const usages = checked.filter(({ entry }) => paid.has(entry.id)).map(({ findings }) => findings.usage);
  const cost = costOf(usages, prices);
  const logNotes = checked.flatMap(({ findings }) => findings.notes ?? []);

  return {
    format: 'tickproof-sheet/1',
    tickproof: policy.version,
    source: run.source,
    run: run.id && digestOf(run.id),
    agent: run.agent,
    played: run.played,
    pace: run.pace,
    mode: run.mode,
    rubric: loaded && describeRubric(loaded, run),
    trust: level,
    seeds: seedKind(rubric),
    isolation: isolationOf(run),
    entrant: entrantOf(run, trust),
    standing: reasons.length === 0 ? 'official' : 'provisional',
    provisionalBecause: reasons,
    score,
    outOf: suite.outOf,
    interval: scored ? suite.interval : null,
    latency,
    weightedScore: rubric && weigh(rubric, { score, outOf: suite.outOf, latency }),
    gameSeconds: total(counted.map(({ gameSeconds }) => gameSeconds)),
    wallSeconds: total(counted.map(({ wallSeconds }) => wallSeconds)),
    activity: poolActivity(counted.flatMap(({ activity }) => activity ?? [])),
    cost: cost && { ...cost, ...(run.isMetered && { metered: true }) },
    prices: prices && pricesDigest(prices),
    origins,
    evidence,
    signers: run.signers.map(({ publicKey, sealed, named }) => ({
      ...describeSigner(trust, publicKey, sealed),
      ...(named && { named }),
    })),
    games: suite.games,
    gaps: suite.gaps,
    ...stateProofs({ trust: level, isolation: isolationOf(run), origins, episodes, problems, latency, cost }),
    notes: [
      ...writeNotes(run, episodes, loaded),
      ...resealedNotes(episodes, reviews),
      ...costNotes(usages, prices),
      ...logNotes,
    ],
    problems,
    episodes,
  };
}
