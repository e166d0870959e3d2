import { LATENCY_LIMIT_MS, SPEED_WEIGHT } from '../grade/statistics.js';
import type { Activity, Cost, Latency, Sheet, Signer } from '../model/generated/sheet.js';
import { clockTime, count, millisecondsText, rounded } from '../model/wording.js';
import { type Block, type Fact, facts } from './document/blocks.js';
import { costText, intervalText, p95Text, shortDigest } from './figures.js';

export function signerText({ name, fingerprint }: Signer): string {
  return name === null ? `${fingerprint} (not listed)` : `${name} (${fingerprint})`;
}

function rubricText({ rubric }: Sheet): string {
  if (!rubric) return 'none';
  const kind = rubric.custom ? ', a custom suite' : rubric.builtIn ? ', built in' : '';
  return `${rubric.name}, version ${rubric.version}${kind} (${shortDigest(rubric.digest)})`;
}

function latencyText(latency: Latency): string {
  const { p50, max, passes, limitMs, decisions } = latency;
  const times = `p50 ${millisecondsText(p50)}, p95 ${p95Text(latency)}, maximum ${millisecondsText(max)}`;
  const verdict = `: p95 ${passes ? 'passes' : 'fails'} the limit of ${limitMs ?? LATENCY_LIMIT_MS} ms`;
  return `${times} over ${count(decisions, 'decision')}${passes === null ? '' : verdict}`;
}

function weightedText({ weightedScore, rubric }: Sheet): string | null {
  const speed = (rubric?.speedWeight ?? SPEED_WEIGHT) * 100;
  if (weightedScore === null) return null;
  return `${rounded(weightedScore)} (${rounded(100 - speed)}% score, ${rounded(speed)}% speed)`;
}

function activityText({ inputs, perMinute, secondsBetween }: Activity): string {
  const rates = [
    perMinute !== null && `${rounded(perMinute, 1)} a minute`,
    secondsBetween !== null && `${secondsBetween} s between actions`,
  ];
  return [`${inputs} in all`, ...rates].filter(Boolean).join(', ');
}

function spendText(cost: Cost): string {
  const amount = costText(cost);
  const requests = `${count(cost.requests, 'request')}, ${cost.metered ? 'by the meter' : 'as the harness logged'}`;
  if (amount === null) return `${requests}, with no price table`;
  return `${amount} for ${requests}${cost.floor ? '. This is a floor: not every request could be priced' : ''}`;
}

function isolationText({ isolation, trust }: Sheet): string | false {
  if (isolation === 'league') return 'a league, which the agent reached only over the network';
  return isolation ?? (trust === 'attested' && "not by tickproof: it rests on the witness's word");
}

/** What stands beside the score. */
export function mainFacts(sheet: Sheet): Block {
  const { played, rubric, entrant, gameSeconds, wallSeconds } = sheet;
  const times = [
    gameSeconds !== null && `${clockTime(gameSeconds)} of game time`,
    wallSeconds !== null && `${clockTime(wallSeconds)} of wall time`,
  ];
  return facts([
    ['95% interval', intervalText(sheet.interval)],
    ['Weighted score', weightedText(sheet)],
    ['Standing', sheet.standing === 'official' ? 'official' : `provisional. ${sheet.provisionalBecause.join(' ')}`],
    ['Trust', sheet.trust ?? 'none: no seal holds'],
    ['Isolation', isolationText(sheet)],
    ['Entrant', entrant && `${entrant.name} (${entrant.key}), attempt ${entrant.attempt}`],
    ['Rubric', rubricText(sheet)],
    ['Seeds', sheet.seeds],
    [
      'Recorded under',
      rubric?.recordedUnder && `${rubric.recordedUnder.name} (${shortDigest(rubric.recordedUnder.digest)})`,
    ],
    ['Pace', sheet.pace],
    ['Mode', sheet.mode],
    ['Origin', sheet.origins.join(', ')],
    ['Model', played.model],
    ['Harness', played.harness],
    ['Hardware', played.hardware],
    ['Response time', sheet.latency && latencyText(sheet.latency)],
    ['Time', times.filter(Boolean).join(', ')],
    ['Inputs', sheet.activity && activityText(sheet.activity)],
    ['Cost', sheet.cost && spendText(sheet.cost)],
  ]);
}

export function provenanceFacts(sheet: Sheet): Block {
  const engines = sheet.episodes.flatMap(({ game, engine }) =>
    engine ? [`${engine.name}/${game} ${engine.version}`] : [],
  );
  return facts([
    ['Evidence', `${sheet.evidence} (${sheet.source})`],
    ['Rubric', sheet.rubric?.digest],
    ['Recorded under', sheet.rubric?.recordedUnder?.digest],
    ['Prices', sheet.prices],
    ...sheet.signers.map(
      (signer): Fact => [signer.sealed === 'run' ? 'Run sealed by' : 'Submitted by', signerText(signer)],
    ),
    ['Command', sheet.played.command?.join(' ')],
    ['Game versions', [...new Set(engines)].join(', ')],
    ['Verified with', `tickproof ${sheet.tickproof}`],
  ]);
}
