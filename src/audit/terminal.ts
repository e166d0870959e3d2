import type { Sheet } from '../model/generated/sheet.js';
import { exactTime, millisecondsText } from '../model/wording.js';
import { type Block, type Cell, list, section, table } from '../report/document/blocks.js';
import { type TerminalStyle, toTerminal } from '../report/document/terminal.js';
import { detailBlocks, divergenceText, factsBlock, messageInAudit, NO_REVIEW, VERDICT_TONES } from './blocks.js';
import { nameAction } from './inputs.js';
import { countBefore, describePosition, positionOf } from './moment.js';
import { type Examined, sightingLabel } from './view-of.js';

const LONGEST_TEXT = 100;

const clipped = (text: string) => (text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text);

/** The inputs around the moment, with a row where the moment falls among them. */
function inputs({ report, footage: { axis, actionNames }, moment }: Examined): Block[] {
  const rows = report.inputs.map(({ tick, seconds = 0, action }): Cell & { tick: number } => ({
    tick: tick ?? Math.round(seconds * 1000),
    text: clipped(nameAction(action, actionNames)),
  }));
  if (rows.length === 0) return [];
  const text = moment === report.firstDivergentTick ? '<- the first difference' : '<- this frame';
  rows.splice(countBefore(rows, moment), 0, { tick: moment, text, tone: 'warn' });
  const ticked = axis.unit === 'tick';
  const lines = table(rows, [
    { name: ticked ? 'Tick' : 'Time', numeric: true, of: ({ tick }) => (ticked ? tick : exactTime(tick)) },
    { name: ticked ? 'Input, which first shows in the next frame' : 'Input', of: (row) => row },
  ]);
  return section(`Inputs around ${describePosition(axis, moment)}`, lines);
}

function decisions({ report }: Examined): Block[] {
  const lines = table(report.decisions, [
    { name: 'Tick', numeric: true, of: ({ tick }) => tick },
    {
      name: 'Took',
      numeric: true,
      of: ({ milliseconds }) => (milliseconds === null ? null : millisecondsText(milliseconds)),
    },
    { name: 'Reply', of: ({ reply }) => clipped(reply) },
  ]);
  return section('Decisions', lines);
}

function sightings({ report, footage: { axis } }: Examined): Block[] {
  const rows = table(report.sightings, [
    { name: 'Time', of: (each) => exactTime(positionOf(axis, each.frames[0] ?? each) ?? 0) },
    { name: 'Seen', of: sightingLabel },
    {
      name: 'Reading',
      of: ({ frames }) =>
        frames[0]?.regions
          .map(({ reading }) => reading)
          .filter(Boolean)
          .join(' / ') || null,
    },
    { name: 'Cause', of: ({ cause }) => cause },
  ]);
  return section('Result screens', rows);
}

/** An audit for a terminal. It ends with the `review` command, on one line that is never broken. */
export function auditText(sheet: Sheet, examined: Examined, style?: TerminalStyle): string {
  const { report, review } = examined;
  const divergence = divergenceText(report);
  const rungs = review?.rungs.join(', ');
  const advice = rungs
    ? `To settle it, put your reason between the quotes, and give RUNG as one of: ${rungs}. To reject it, put --reject in place of --rung RUNG.`
    : 'To sign a rejection, put your reason between the quotes:';
  const blocks: Block[] = [
    { kind: 'lead', text: `${report.episode.id}: ${report.verdict}`, tone: VERDICT_TONES[report.verdict] },
    ...(divergence ? [{ kind: 'text', text: divergence } as const] : []),
    factsBlock(report),
    ...section('Problems', list(report.problems.map((each) => `${each.code}: ${messageInAudit(each)}`))),
    ...section('Notes', list(report.notes)),
    ...inputs(examined),
    ...decisions(examined),
    ...sightings(examined),
    ...detailBlocks(sheet, report),
    { kind: 'text', text: report.private },
    { kind: 'text', text: report.review ? advice : NO_REVIEW },
  ];
  return toTerminal(blocks, style) + (report.review ? `${report.review}\n` : '');
}
