import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Sighting } from '../model/generated/audit.js';
import type { Sheet } from '../model/generated/sheet.js';
import { VIEWER_HINTS } from '../model/hints.js';
import { openNotes } from '../model/notes.js';
import { describePosition } from '../model/position.js';
import { gameScript } from '../replay/catalog.js';
import { PAGE_STYLE, renderBlock, wholePage } from '../report/document/page.js';
import { embedJson, html, Markup } from '../report/html.js';
import { packagePath } from '../system/home.js';
import type { ViewerData } from '../web/viewer/view.js';
import { detailBlocks, factsBlock } from './blocks.js';
import { hasPlayer, headerMarkup, playerMarkup, reviewMarkup, sightingsMarkup, stillPositions } from './markup.js';
import { packFrames } from './pack.js';
import { type AuditData, buildView } from './view.js';

/** The most that a file may weigh, in bytes, with a margin under 10 MB. */
const FILE_BYTES = 9_000_000;
/** A served page is never stored or sent on, so its logs may be far longer. */
const SERVED_BYTES = 200_000_000;
/** The most result screens, and the most snapshots, that a file lists. */
const MOST_ROWS = 400;

function render(sheet: Sheet, data: AuditData, view: ViewerData, notes: string[]): string {
  const { report } = data;
  const played = data.timeline.inPage;
  const game = played ? gameScript(played.game, played.version) : '';
  const script = game + readFileSync(packagePath('dist', 'audit.page.js'), 'utf8');
  const style = PAGE_STYLE + readFileSync(packagePath('dist', 'audit.page.css'), 'utf8');
  const policy = [
    `script-src 'sha256-${hash('sha256', script, 'base64')}'`,
    "base-uri 'none'",
    "form-action 'none'",
    ...(view.tracks.some(({ source }) => source.kind === 'served') ? ["connect-src 'self'"] : []),
  ];
  const main = html`${headerMarkup(data, view, [...report.notes, ...notes])}
${hasPlayer(view) && playerMarkup(view)}
${sightingsMarkup(view.axis, report.sightings)}
${detailBlocks(sheet, report).map((block) => renderBlock(block))}
<h2>Episode</h2>${renderBlock(factsBlock(report))}
${reviewMarkup(view)}
`;
  return wholePage(`${report.episode.id}: ${report.verdict} · tickproof audit`, style, main, {
    policy,
    head: html`<meta name="robots" content="noindex"><link rel="icon" href="data:,">`,
    scripts: html`<script type="application/json" id="view">${embedJson(view)}</script>
<script>${new Markup(script)}</script>`,
  });
}

/** The viewer for `serveAudit`, which asks it for frames. */
export function servedPage(sheet: Sheet, data: AuditData): string {
  const { view, notes } = buildView(data, SERVED_BYTES);
  return render(sheet, data, view, notes);
}

/** Those that paid a rung or are in doubt first, and the discarded ones last. */
function byUrgency(sightings: readonly Sighting[]): Sighting[] {
  const rank = ({ kind, rung }: Sighting) =>
    rung === null ? ['doubt', 'nearest-miss', 'win', 'progress', 'loss', 'discarded'].indexOf(kind) : 0;
  return sightings.toSorted((a, b) => rank(a) - rank(b));
}

function withFewerRows(data: AuditData): { data: AuditData; notes: string[] } {
  const { report } = data;
  const kept = new Set(byUrgency(report.sightings).slice(0, MOST_ROWS));
  const rows = {
    sightings: report.sightings.filter((each) => kept.has(each)),
    snapshots: report.snapshots.slice(-MOST_ROWS),
  };
  const cut = (name: keyof typeof rows, what: string) =>
    report[name].length > MOST_ROWS
      ? [`This file lists ${MOST_ROWS} of the ${report[name].length} ${what}. ${VIEWER_HINTS.allRows}`]
      : [];
  const notes = [...cut('sightings', 'results and candidates'), ...cut('snapshots', 'snapshots')];
  return { data: { ...data, report: { ...report, ...rows } }, notes };
}

/** The viewer as one file that needs nothing else. */
export async function offlinePage(sheet: Sheet, uncut: AuditData, draw = render): Promise<string> {
  const { data, notes: cuts } = withFewerRows(uncut);
  const { timeline, report, moment, trouble } = data;
  const { axis } = timeline;
  const { view, notes } = buildView(data, FILE_BYTES);
  notes.push(...cuts);
  const needed = view.tracks.filter(({ source }) => source.kind === 'served');
  if (needed.length === 0) return draw(sheet, data, view, notes);

  const plan = {
    axis,
    tracks: timeline.tracks.filter(({ name }) => needed.some((each) => each.name === name)),
    centres: [...new Set([moment, trouble ?? moment])],
    stills: byUrgency(report.sightings).map((each) => stillPositions(axis, each)),
    bytes: FILE_BYTES - Buffer.byteLength(draw(sheet, data, view, notes)),
  };
  const failure = openNotes();
  const packed = await failure.attempt('This file holds no frames', () => packFrames(plan));
  notes.push(...failure.lines);
  for (const [n, track] of needed.entries()) track.source = { kind: 'packed', frames: packed?.frames[n] ?? [] };
  const whole = packed?.whole ?? [];
  const partial = !whole.some(([from, to]) => from === 0 && to === axis.last);
  if (packed && partial) {
    const spans = whole.map((span) => `from ${span.map((end) => describePosition(axis, end)).join(' to ')}`);
    const held = spans.length > 0 ? `every frame ${spans.join(' and ')}, and elsewhere only samples` : 'only samples';
    const which = needed.length < view.tracks.length ? 'Of the recording, this' : 'This';
    notes.push(`${which} file holds ${held}. ${VIEWER_HINTS.allFrames}`);
  }
  return draw(sheet, data, { ...view, pictures: packed?.pictures ?? [], whole: partial ? whole : null }, notes);
}
