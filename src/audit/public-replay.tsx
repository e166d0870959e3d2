import { UsageError } from '../model/errors.js';
import { locate } from '../model/position.js';
import { rulesOf } from '../model/rubric.js';
import { gameScript } from '../replay/catalog.js';
import { Blocks } from '../report/document/html.js';
import { html } from '../report/html.js';
import type { CheckedEpisode } from '../verify/open-episode.js';
import { PageHeading, Section, Shell } from '../web/ui/layout.js';
import { renderPage } from '../web/ui/page.js';
import { Message, Notice, VerdictBadge } from '../web/ui/text.js';
import type { ViewerData } from '../web/viewer/view.js';
import { examine } from './audit.js';
import { detailBlocks, divergenceText, factsBlock } from './blocks.js';
import { hasPlayer, playerMarkup, sightingsMarkup } from './markup.js';
import { offlinePage } from './page.js';
import type { AuditData } from './view.js';

/** The built files that a replay links to, so that thousands of them share one copy. */
export const REPLAY_ASSETS = ['replay.page.css', 'replay.page.js'];

/** URLs are from the replay's page. */
export interface ReplayOptions {
  /** The folder that has `REPLAY_ASSETS`, with its slash. */
  assets: string;
  site: { name: string; home: string };
  /** The episode's run. */
  back: { label: string; href: string };
  /** Whether the agent's own words, in its decisions, are shown. */
  showsReplies: boolean;
}

/** Seconds of a recording that are played before its result. */
const LEAD_IN = 3;

/** A replay plays from its start, and a recording from just before the result that decided it, or is in doubt. */
function openingOf({ timeline: { axis }, moment, trouble }: AuditData): number {
  if (axis.unit === 'tick') return trouble ?? 0;
  return locate(axis, { seconds: Math.max(0, moment / 1000 - LEAD_IN) }) ?? 0;
}

/**
 * An episode's page for the public, which needs no server. Its words come from `open.sheet` and `open.episode`, so
 * give it those as they may be published. @throws UsageError for a game that is not one of the rubric's public ones.
 */
export async function publicReplay(open: CheckedEpisode, options: ReplayOptions): Promise<string> {
  const { assets, site, back, showsReplies } = options;
  const rules = open.rubric && rulesOf(open.rubric.rubric, open.episode.game);
  if (!rules || rules.heldOut || open.episode.heldOut) throw new UsageError('Only a public game has a public replay.');

  function render(audit: AuditData, view: ViewerData, notes: string[]): string {
    const isBlank = view.tracks.some(({ source }) => source.kind === 'packed' && source.frames.length === 0);
    if (isBlank) throw new UsageError(['Its frames cannot be read.', ...notes].join(' '));
    const { report, problems } = audit;
    const { episode, verdict } = report;
    const findings = [divergenceText(report), ...problems.map(({ message }) => message)].filter(
      (each) => each !== null,
    );
    const results = report.sightings.filter(({ kind }) => kind !== 'discarded' && kind !== 'nearest-miss');
    const player = html`${hasPlayer(view) && playerMarkup(view)}${sightingsMarkup(view.axis, results)}`;
    const body = (
      <Shell name={site.name} home={site.home}>
        <PageHeading
          eyebrow={<a href={back.href}>{`← ${back.label}`}</a>}
          title={[episode.id, ' ', <VerdictBadge key="verdict" verdict={verdict} />]}
        />
        {findings.map((finding) => (
          <Notice key={finding} tone="warn">
            <Message>{finding}</Message>
          </Notice>
        ))}
        {view.whole && (
          <Notice>Away from the moments that decided it, this page has only samples of the frames.</Notice>
        )}
        <div dangerouslySetInnerHTML={{ __html: player.text }} />
        <Blocks blocks={detailBlocks(open.sheet, report)} />
        <Section title="Episode">
          <Blocks blocks={[factsBlock(report)]} />
        </Section>
      </Shell>
    );
    const played = audit.timeline.inPage;
    const prelude = played ? gameScript(played.game, played.version) : '';
    const data = { ...view, opensAt: openingOf(audit), review: null };
    return renderPage({
      title: `${episode.id} · ${back.label}`,
      style: 'replay',
      script: 'replay',
      prelude,
      assets,
      data,
      body,
    });
  }
  const audit = await examine('', open, {});
  if (!showsReplies) audit.timeline.decisions = [];
  return offlinePage(open.sheet, audit, (_, ...page) => render(...page));
}
