import { groupBy } from '../model/collections.js';
import type { Sheet, SheetEpisode, SheetProblem } from '../model/generated/sheet.js';
import { verdictOf } from '../model/problems.js';
import { firstFew, rounded } from '../model/wording.js';
import { VERDICT_TONES } from '../web/ui/tones.js';
import { type Block, list, section, table } from './document/blocks.js';
import { toHtml } from './document/html.js';
import { toMarkdown } from './document/markdown.js';
import { type TerminalStyle, toTerminal } from './document/terminal.js';
import { costText } from './figures.js';
import { disclosures, ladders } from './sheet-details.js';
import { mainFacts, provenanceFacts } from './sheet-facts.js';

const MOST_UNPLAYED_ROWS = 12;

export function isRejected({ problems, episodes }: Sheet): boolean {
  return verdictOf(problems) === 'rejected' || episodes.some(({ verdict }) => verdict === 'rejected');
}

/** Such as `1 rejected, 2 unscored`. */
export function whyNoScore(sheet: Sheet): string {
  const open = sheet.episodes.filter(({ counts, verdict }) => counts || verdict === 'rejected');
  const tally = (['rejected', 'needs-review', 'unscored'] as const).flatMap((verdict) => {
    const n = open.filter((each) => each.verdict === verdict).length;
    return n > 0 ? [`${n} ${verdict}`] : [];
  });
  const ofRun = sheet.problems.length > 0 ? [`the run is ${verdictOf(sheet.problems)}`] : [];
  return [...ofRun, ...tally].join(', ') || 'the run names no rubric';
}

function headline(sheet: Sheet): Block {
  if (sheet.score !== null) return { kind: 'lead', tone: 'good', text: `Score: ${sheet.score} out of ${sheet.outOf}` };
  return { kind: 'lead', tone: isRejected(sheet) ? 'bad' : 'warn', text: `No suite score: ${whyNoScore(sheet)}` };
}

export function remarksOn({ counts, heldOut, reviews, interruptions, attempts }: SheetEpisode): string | null {
  const remarks = [
    !counts && 'outside the rubric',
    heldOut && 'held out',
    reviews && 'reviewed',
    interruptions?.length && 'resumed',
    attempts?.length && 'superseded before',
  ];
  return remarks.filter(Boolean).join(', ') || null;
}

function episodeTable(episodes: readonly SheetEpisode[]): Block[] {
  return table(episodes, [
    { name: 'Episode', of: ({ id }) => id },
    { name: 'Verdict', of: ({ verdict }) => ({ text: verdict, tone: VERDICT_TONES[verdict] }) },
    { name: 'Outcome', of: ({ outcome }) => outcome },
    { name: 'Score', numeric: true, always: true, of: ({ score }) => (score === null ? null : rounded(score)) },
    { name: 'Raw', numeric: true, of: ({ rawScore }) => (rawScore === undefined ? null : rounded(rawScore)) },
    { name: 'Ticks', numeric: true, of: ({ ticks }) => ticks },
    {
      name: 'Highest rung',
      of: ({ ladder, score }) => (score === null ? null : ladder?.findLast(({ status }) => status === 'earned')?.name),
    },
    { name: 'Cost', numeric: true, of: ({ cost }) => cost && costText(cost) },
    { name: 'Remarks', of: remarksOn },
  ]);
}

/** A problem that several episodes share is said once. */
function problemLines({ problems, episodes }: Sheet): string[] {
  const line = ({ code, message }: SheetProblem) => `${message} [${code}]`;
  const all = episodes.flatMap(({ id, problems: own }) => own.map((problem) => ({ id, text: line(problem) })));
  const sharing = [...groupBy(all, ({ text }) => text)];
  return [...problems.map(line), ...sharing.map(([text, group]) => `${firstFew(group.map(({ id }) => id))}: ${text}`)];
}

function titleOf({ agent, rubric }: Sheet): string {
  return rubric ? `${agent} on ${rubric.name}` : agent;
}

function parts(sheet: Sheet) {
  const notes = sheet.secrets ? ['This sheet shows held-out games. Keep it private.', ...sheet.notes] : sheet.notes;
  return {
    title: { kind: 'heading', level: 1, text: titleOf(sheet) } satisfies Block,
    findings: [
      ...section('Problems', list(problemLines(sheet))),
      ...disclosures(sheet),
      ...section('Notes', list(notes)),
    ],
    claims: [
      ...section('This sheet proves', list(sheet.proves)),
      ...section('It does not prove', list(sheet.doesNotProve)),
    ],
  };
}

function wholeSheet(sheet: Sheet): Block[] {
  const { title, findings, claims } = parts(sheet);
  const episodes = section('Episodes', episodeTable(sheet.episodes));
  return [
    title,
    headline(sheet),
    mainFacts(sheet),
    ...episodes,
    ...findings,
    ...ladders(sheet),
    ...claims,
    ...section('Provenance', [provenanceFacts(sheet)]),
  ];
}

/** For a terminal, where the eye is at the bottom: the score comes last. Ladders and provenance are left to the files. */
export function sheetTable(sheet: Sheet, style?: TerminalStyle): string {
  const { title, findings, claims } = parts(sheet);
  // A long run of cells that were not played would push the rest off the screen. The problems count them.
  const played = sheet.episodes.filter(({ problems }) => problems[0]?.code !== 'not-played');
  const rows = sheet.episodes.length - played.length > MOST_UNPLAYED_ROWS ? played : sheet.episodes;
  return toTerminal([title, ...episodeTable(rows), ...findings, ...claims, mainFacts(sheet), headline(sheet)], style);
}

export function sheetMarkdown(sheet: Sheet): string {
  return toMarkdown(wholeSheet(sheet));
}

/** One page that opens offline, with the pictures in it. */
export function sheetHtml(sheet: Sheet, pictures: Record<string, string> = {}): string {
  return toHtml(titleOf(sheet), wholeSheet(sheet), { pictures });
}
