import { stringify } from 'csv-stringify/sync';
import type { Board, Report, ReportRun } from '../model/generated/report.js';
import { plainText } from '../model/wording.js';
import { runsBehind } from './join/attempts.js';

/** Text that a spreadsheet would take for a formula gets an apostrophe before it. */
function csvLine(cells: unknown[]): Buffer {
  const cast = { boolean: String, string: (text: string) => plainText(text.trim()) };
  return Buffer.from(stringify([cells], { escape_formulas: true, quoted_match: /;/, cast }));
}

/** One row for each run. */
export function reportCsv({ boards, sharedInputs }: Report): string {
  const sharing = new Set(sharedInputs.flatMap(({ episodes }) => episodes.map(({ evidence }) => evidence)));
  const prefixed = (prefix: string, scores: Record<string, number | null>) =>
    Object.fromEntries(Object.entries(scores).map(([name, score]) => [plainText(prefix + name), score]));
  const fieldsOf = (board: Board, run: ReportRun) =>
    Object.entries({
      rubric: board.rubric?.name,
      rubric_digest: board.rubric?.digest,
      pace: board.pace,
      mode: board.mode,
      class: board.class,
      rank: run.rank,
      agent: run.agent,
      model: run.model,
      hardware: run.hardware,
      runs: run.runs,
      score: run.score,
      out_of: board.outOf,
      interval_low: run.interval?.[0],
      interval_high: run.interval?.[1],
      weighted_score: run.weightedScore,
      p50_ms: run.latency?.p50,
      p95_ms: run.latency?.p95,
      max_ms: run.latency?.max,
      latency_passes: run.latency?.passes,
      cost: run.cost?.amount,
      currency: run.cost?.currency,
      cost_is_floor: run.cost?.floor,
      reviewed: run.reviewed,
      shares_inputs: runsBehind(run).some(({ evidence }) => sharing.has(evidence)),
      trust: run.trust,
      incomplete: run.incomplete,
      evidence: run.evidence,
      verified_at: run.verifiedAt,
      public_score: run.gap?.public,
      held_out_score: run.gap?.heldOut,
      key: run.key,
      ...(run.entrant && { entrant: run.entrant.name, entrant_attempts: run.entrant.attempts }),
      ...prefixed('tag:', run.tags),
      ...prefixed('game:', run.games),
    });
  // Rows are made twice, since all of them at once would take many times the memory of the text.
  const names = new Set<string>();
  for (const board of boards) for (const run of board.runs) for (const [name] of fieldsOf(board, run)) names.add(name);
  const columns = [...names];
  function lineOf(board: Board, run: ReportRun): Buffer {
    const fields = new Map(fieldsOf(board, run));
    return csvLine(columns.map((column) => fields.get(column)));
  }
  const lines = boards.flatMap((board) => board.runs.map((run) => lineOf(board, run)));
  return Buffer.concat([csvLine(columns), ...lines]).toString();
}
