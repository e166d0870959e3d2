import { SEEDS_NOT_DRAWN } from '../../grade/fair-play.js';
import { mean, roundScore } from '../../grade/statistics.js';
import { groupBy } from '../../model/collections.js';
import type { Board, ReportRun } from '../../model/generated/report.js';
import type { GameScore, Sheet } from '../../model/generated/sheet.js';
import type { ReadSheet } from '../read-sheets.js';
import { whyNoScore } from '../sheet.js';

const outOf100 = (score: number | null) => (score === null ? null : roundScore(score * 100));

/** Each game weighs what it does in the suite's score. */
function scoresByTag({ games, episodes, rubric }: Sheet): ReportRun['tags'] {
  const cells = groupBy(episodes, ({ game, counts }) => counts && game);
  const weightOf = ({ game, points = 1 }: GameScore) =>
    rubric?.aggregate === 'sum' ? points * (cells.get(game)?.length ?? 1) : 1;
  function scoreOf(tagged: GameScore[]): number | null {
    const worth = mean(tagged.map(weightOf));
    if (worth === 0 || tagged.some(({ score }) => score === null)) return null;
    return outOf100(mean(tagged.map((game) => (game.score ?? 0) * weightOf(game))) / worth);
  }
  const uses = games.flatMap((game) => game.tags.map((tag) => ({ tag, game })));
  const byTag = [...groupBy(uses, ({ tag }) => tag)];
  return Object.fromEntries(byTag.map(([tag, group]) => [tag, scoreOf(group.map(({ game }) => game))]));
}

function meanGap({ gaps }: Sheet, games: ReportRun['games']): ReportRun['gap'] {
  const open = gaps.flatMap((gap) => games[gap.public] ?? []);
  const hidden = gaps.flatMap((gap) => games[gap.heldOut] ?? []);
  if (gaps.length === 0 || open.length + hidden.length < gaps.length * 2) return null;
  return { public: roundScore(mean(open)), heldOut: roundScore(mean(hidden)) };
}

/** Release 0.1.0 drew no seeds, and called a native replay official all the same. Its sheets have no `seeds`. */
function restsOnKnownSeeds({ standing, seeds, signers, episodes }: Sheet): boolean {
  const isNative = signers.some(({ sealed }) => sealed === 'run');
  const isReplay = episodes.some(({ counts, checks }) => counts && checks.includes('outcome'));
  return standing === 'official' && seeds === undefined && isNative && isReplay;
}

/** A sheet's own word is not enough: anyone can write "official" into a file. */
function whyProvisional({ sheet, verifier, distrust }: ReadSheet): string[] {
  const unsealed = verifier === null ? ['No verifier in the trust file sealed the sheet.'] : [];
  const undrawn = restsOnKnownSeeds(sheet) ? [SEEDS_NOT_DRAWN] : [];
  return [...sheet.provisionalBecause, ...undrawn, ...(distrust?.reasons ?? []), ...unsealed];
}

/** The key that named the agent. Nobody else's runs count towards it. */
export function agentKey({ signers }: Sheet): string | null {
  return (signers.find(({ named }) => named) ?? signers[0])?.fingerprint ?? null;
}

/** A row as far as its own sheet tells it. */
export function describeRun(read: ReadSheet, id: string): ReportRun {
  const { sheet, verifier, verifiedAt = null, distrust } = read;
  const { agent, played, score, interval, weightedScore, latency, cost, trust, evidence, episodes } = sheet;
  const games = Object.fromEntries(sheet.games.map((each) => [each.game, outOf100(each.score)]));
  return {
    id,
    rank: null,
    agent,
    key: agentKey(sheet),
    alsoClaimedBy: [],
    model: played.model ?? null,
    hardware: played.hardware ?? null,
    runs: 1,
    score,
    interval,
    weightedScore,
    latency,
    cost,
    trust: trust === 'attested' && distrust?.recorder ? 'self-signed' : trust,
    verifier,
    verifiedAt,
    provisionalBecause: whyProvisional(read),
    gap: meanGap(sheet, games),
    evidence,
    episodes: episodes.filter(({ counts, verdict }) => counts && verdict === 'verified').length,
    reviewed: episodes.filter(({ reviews }) => reviews?.some(({ effect }) => effect === 'applied')).length,
    incomplete: score === null ? whyNoScore(sheet) : null,
    games,
    tags: scoresByTag(sheet),
  };
}

/** The row of a sheet whose scores no longer stand. */
export function withoutScores(row: ReportRun, incomplete: string): ReportRun {
  const emptied = (scores: ReportRun['games']) => Object.fromEntries(Object.keys(scores).map((name) => [name, null]));
  return {
    ...row,
    score: null,
    interval: null,
    weightedScore: null,
    gap: null,
    incomplete,
    provisionalBecause: ['There is no suite score.', ...row.provisionalBecause],
    games: emptied(row.games),
    tags: emptied(row.tags),
  };
}

export function classify({ origins, standing }: Sheet, { provisionalBecause }: ReportRun): Board['class'] {
  if (origins.includes('simulated')) return 'simulated';
  if (origins.includes('human')) return 'human';
  return standing === 'official' && provisionalBecause.length === 0 ? 'official' : 'provisional';
}
