import type { ComponentChildren } from 'preact';
import type { Sheet } from '../model/generated/sheet.js';
import { describePosition, linkTo, locate } from '../model/position.js';
import { gameScript } from '../replay/catalog.js';
import { Blocks } from '../report/document/html.js';
import { PageHeading, Section } from '../web/ui/layout.js';
import { Badge, Message, Notice } from '../web/ui/text.js';
import { hasPlayer, type ViewerData } from '../web/viewer/view.js';
import { AUDIT_TONES, detailBlocks, divergenceText, factsBlock } from './blocks.js';
import type { AuditData } from './view.js';

/** What a page of the viewer is drawn from. `notes` say what it cannot show. */
export interface PageContent {
  data: AuditData;
  view: ViewerData;
  notes: string[];
}

/** The script of the game that the page plays for itself, if it does. */
export function preludeOf({ tracks }: ViewerData): string {
  return tracks.map(({ source }) => (source.kind === 'played' ? gameScript(source.game, source.version) : '')).join('');
}

function Findings({ data: { report, problems }, view, notes }: PageContent) {
  const divergence = divergenceText(report);
  if (!divergence && problems.length + notes.length === 0) return null;
  const { axis } = view;
  const tone = divergence || problems.length > 0 ? AUDIT_TONES[report.verdict] : 'muted';
  const listed = problems.map((problem, n) => {
    const position = hasPlayer(view) ? locate(axis, problem) : null;
    return (
      <li key={n}>
        <code class={tone}>{problem.code}</code> <Message>{problem.message}</Message>{' '}
        {position !== null && <a href={linkTo(axis, position)}>Go to {describePosition(axis, position)}</a>}
      </li>
    );
  });
  return (
    <div class="findings">
      <Notice tone={tone}>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a long list scrolls, which a keyboard must be able to do */}
        <ul tabIndex={0} aria-label="Findings">
          {divergence && (
            <li>
              <b>{divergence}</b>
            </li>
          )}
          {listed}
          {notes.map((note, n) => (
            <li key={`note ${n}`} class="muted">
              {note}
            </li>
          ))}
        </ul>
      </Notice>
    </div>
  );
}

interface BodyProps extends PageContent {
  sheet: Sheet;
  /** It stands at the end of the heading. */
  children: ComponentChildren;
}

/** What an audit and a public replay share. All of it reads without a script but the player and the results. */
export function ViewerBody({ sheet, children, ...content }: BodyProps) {
  const { report } = content.data;
  const title = (
    <>
      {report.episode.id} <Badge tone={AUDIT_TONES[report.verdict]}>{report.verdict}</Badge>
    </>
  );
  const parts = [report.agent, report.pace, report.rubric?.name].filter(Boolean);
  const about = parts.map((part, n) => [n > 0 && ' · ', <bdi key={n}>{part}</bdi>]);
  return (
    <>
      <div class="first-screen">
        <PageHeading title={title} about={about}>
          {children}
        </PageHeading>
        <Findings {...content} />
        <div id="viewer">{hasPlayer(content.view) && <noscript>The frames need JavaScript.</noscript>}</div>
      </div>
      <div id="results" />
      <Blocks blocks={detailBlocks(sheet, report)} />
      <Section title="Episode">
        <Blocks blocks={[factsBlock(report)]} />
      </Section>
    </>
  );
}
