import type { Sighting } from '../model/generated/audit.js';
import type { Sheet } from '../model/generated/sheet.js';
import { VIEWER_HINTS } from '../model/hints.js';
import { openNotes } from '../model/notes.js';
import { describePosition, type PositionSpan } from '../model/position.js';
import { Section, Shell } from '../web/ui/layout.js';
import { renderPage } from '../web/ui/page.js';
import { Badge, Command } from '../web/ui/text.js';
import { stillPositions } from '../web/viewer/sighting.js';
import { NO_REVIEW } from './blocks.js';
import { packFrames } from './pack.js';
import { type AuditData, buildView } from './view.js';
import { type PageContent, preludeOf, ViewerBody } from './viewer-body.js';

/** The most that a file may weigh, in bytes, with a margin under 10 MB. */
const FILE_BYTES = 9_000_000;
/** A served page is never stored or sent on, so its logs may be far longer. */
const SERVED_BYTES = 200_000_000;
/** The most result screens, and the most snapshots, that a file lists. */
const MOST_ROWS = 400;

function Review({ command }: { command: string | null }) {
  if (command === null) return <Section title="Review" about={NO_REVIEW} />;
  const about = (
    <>
      Run this in the folder where the audit was made. It signs your decision, which{' '}
      <code>{VIEWER_HINTS.applyReviews}</code> applies and discloses.
    </>
  );
  return (
    <Section title="Review" about={about}>
      <div id="review">
        <Command>{command}</Command>
      </div>
    </Section>
  );
}

function render(sheet: Sheet, { data, view, notes }: PageContent): string {
  const { report } = data;
  const isServed = view.tracks.some(({ source }) => source.kind === 'served');
  const body = (
    <Shell name="tickproof audit">
      <ViewerBody sheet={sheet} data={data} view={view} notes={[...report.notes, ...notes]}>
        <Badge tone="warn">{report.private}</Badge>
      </ViewerBody>
      <Review command={report.review} />
    </Shell>
  );
  return renderPage({
    title: `${report.episode.id}: ${report.verdict} · tickproof audit`,
    style: 'audit',
    script: 'audit',
    prelude: preludeOf(view),
    data: view,
    policy: isServed ? { 'connect-src': "'self'" } : {},
    head: <meta name="robots" content="noindex" />,
    body,
  });
}

/** The viewer for `serveAudit`, which asks it for frames. */
export function servedPage(sheet: Sheet, data: AuditData): string {
  return render(sheet, { data, ...buildView(data, SERVED_BYTES) });
}

/** The viewer as one file that needs nothing else. */
export function offlinePage(sheet: Sheet, data: AuditData): Promise<string> {
  return packPage(data, (content) => render(sheet, content));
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

/** A page that holds its own frames: the `clips` if there are any, or else every frame around the trouble. */
export async function packPage(
  uncut: AuditData,
  draw: (content: PageContent) => string,
  clips: PositionSpan[] = [],
): Promise<string> {
  const { data, notes: cuts } = withFewerRows(uncut);
  const { timeline, report, moment, trouble } = data;
  const { axis } = timeline;
  const { view, notes } = buildView(data, FILE_BYTES);
  notes.push(...cuts);
  const needed = view.tracks.filter(({ source }) => source.kind === 'served');
  if (needed.length === 0) return draw({ data, view, notes });

  const plan = {
    axis,
    tracks: timeline.tracks.filter(({ name }) => needed.some((each) => each.name === name)),
    centres: clips.length > 0 ? [] : [...new Set([moment, trouble ?? moment])],
    clips,
    stills: byUrgency(report.sightings).map((each) => stillPositions(axis, each)),
    bytes: FILE_BYTES - Buffer.byteLength(draw({ data, view, notes })),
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
  const held = { pictures: packed?.pictures ?? [], whole: partial ? whole : null, clips };
  return draw({ data, view: { ...view, ...held }, notes });
}
