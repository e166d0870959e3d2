import type { Sheet } from '../model/generated/sheet.js';
import { VIEWER_HINTS } from '../model/hints.js';
import { countEarlier, describePosition, locate, type Placed } from '../model/position.js';
import { clip, count, exactTime, millisecondsText } from '../model/wording.js';
import { type Block, type Cell, list, section, table } from '../report/document/blocks.js';
import { type TerminalStyle, toTerminal } from '../report/document/terminal.js';
import { nameAction } from '../web/viewer/input-state.js';
import type { ReviewCall } from '../web/viewer/review-command.js';
import { sightingLabel } from '../web/viewer/sighting.js';
import { AUDIT_TONES, detailBlocks, divergenceText, factsBlock, NO_REVIEW } from './blocks.js';
import type { AuditData } from './view.js';

const LONGEST_TEXT = 100;

/** The inputs around the moment, with a row where the moment falls among them. */
function inputs({ report, timeline: { axis, actionNames }, moment }: AuditData): Block[] {
  const rows = report.inputs.map(({ tick, seconds = 0, action }): Cell & Placed => ({
    at: tick ?? Math.round(seconds * 1000),
    text: clip(nameAction(action, actionNames), LONGEST_TEXT),
  }));
  if (rows.length === 0) return [];
  const text = moment === report.firstDivergentTick ? '<- the first difference' : '<- this frame';
  rows.splice(countEarlier(rows, moment), 0, { at: moment, text, tone: 'warn' });
  const ticked = axis.unit === 'tick';
  const lines = table(rows, [
    { name: ticked ? 'Tick' : 'Time', numeric: true, of: ({ at }) => (ticked ? at : exactTime(at)) },
    { name: ticked ? 'Input, which first shows in the next frame' : 'Input', of: (row) => row },
  ]);
  return section(`Inputs around ${describePosition(axis, moment)}`, lines);
}

function decisions({ report }: AuditData): Block[] {
  const lines = table(report.decisions, [
    { name: 'Tick', numeric: true, of: ({ tick }) => tick },
    {
      name: 'Took',
      numeric: true,
      of: ({ milliseconds }) => (milliseconds === null ? null : millisecondsText(milliseconds)),
    },
    { name: 'Reply', of: ({ reply }) => clip(reply, LONGEST_TEXT) },
  ]);
  return section('Decisions', lines);
}

function sightings({ report, timeline: { axis } }: AuditData): Block[] {
  const rows = table(report.sightings, [
    { name: 'Time', of: (each) => exactTime(locate(axis, each.frames[0] ?? each) ?? 0) },
    { name: 'Seen', of: sightingLabel },
    {
      name: 'Reading',
      of: ({ frames }) => frames[0]?.regions.flatMap(({ reading }) => reading || []).join(' / ') || null,
    },
    { name: 'Cause', of: ({ cause }) => cause },
  ]);
  return section('Result screens', rows);
}

function reviewAdvice({ rungs, isOpen, corrects, earlier }: ReviewCall): string {
  const choices = `one of: ${rungs.join(', ')}`;
  const reject = corrects ? VIEWER_HINTS.rejectCorrection : VIEWER_HINTS.reject;
  const sentences = [
    earlier.length > 0 && `The command below replaces ${count(earlier.length, 'earlier review')}.`,
    !isOpen && rungs.length > 0 && `${corrects ? VIEWER_HINTS.correct : VIEWER_HINTS.regrade} RUNG is ${choices}.`,
    isOpen
      ? `To settle it, put your reason between the quotes, and give RUNG as ${choices}. ${reject}`
      : 'To sign a rejection, put your reason between the quotes:',
  ];
  return sentences.filter(Boolean).join(' ');
}

/** An audit for a terminal. It ends with the `review` command, on one line that is never broken. */
export function auditText(sheet: Sheet, data: AuditData, style?: TerminalStyle): string {
  const { report, problems, review } = data;
  const divergence = divergenceText(report);
  const blocks: Block[] = [
    { kind: 'lead', text: `${report.episode.id}: ${report.verdict}`, tone: AUDIT_TONES[report.verdict] },
    ...(divergence ? [{ kind: 'text', text: divergence } as const] : []),
    factsBlock(report),
    ...section('Problems', list(problems.map(({ code, message }) => `${code}: ${message}`))),
    ...section('Notes', list(report.notes)),
    ...inputs(data),
    ...decisions(data),
    ...sightings(data),
    ...detailBlocks(sheet, report),
    { kind: 'text', text: report.private },
    { kind: 'text', text: review ? reviewAdvice(review) : NO_REVIEW },
  ];
  return toTerminal(blocks, style) + (report.review ? `${report.review}\n` : '');
}
