import { UsageError } from '../model/errors.js';
import { extend, type PositionSpan } from '../model/position.js';
import { rulesOf } from '../model/rubric.js';
import type { CheckedEpisode } from '../verify/open-episode.js';
import { Shell } from '../web/ui/layout.js';
import { renderPage } from '../web/ui/page.js';
import { clipOf } from '../web/viewer/sighting.js';
import { examine } from './audit.js';
import { packPage } from './page.js';
import type { AuditData } from './view.js';
import { type PageContent, preludeOf, ViewerBody } from './viewer-body.js';

/** The built files that a replay links to, so that thousands of them share one copy. */
export const REPLAY_ASSETS = ['replay.page.css', 'replay.page.js'];

/** URLs are from the replay's page. */
export interface ReplayOptions {
  /** The folder that has `REPLAY_ASSETS`, with its slash. */
  assets: string;
  site: { name: string; home: string };
  /** The episode's run. */
  back: { label: string; href: string };
  /** Whether to show text that an agent or its harness wrote freely: replies, a capture's inputs, a save's paths. */
  showsReplies: boolean;
  /** Take an episode that a browser can play as its sealed logs tell it, because its sheet has verified those. */
  asClaimed?: boolean;
}

/** Less what only a reviewer needs, and what may not be shown. */
function publicPart(data: AuditData, showsReplies: boolean): AuditData {
  const { report, timeline } = data;
  const sightings = report.sightings.filter(({ kind }) => kind !== 'discarded' && kind !== 'nearest-miss');
  const inputs = timeline.axis.unit === 'tick' ? timeline.inputs : [];
  return {
    ...data,
    review: null,
    report: { ...report, sightings, snapshots: showsReplies ? report.snapshots : [] },
    timeline: showsReplies ? timeline : { ...timeline, inputs, decisions: [] },
  };
}

/** The parts of a recording that lead to each of its results. */
function clipsOf({ report, timeline: { axis } }: AuditData): PositionSpan[] {
  const spans = report.sightings.map((each) => clipOf(axis, each)).sort((a, b) => a[0] - b[0]);
  const clips: PositionSpan[] = [];
  for (const [from, to] of spans) extend(clips, from, Math.max(to, clips.at(-1)?.[1] ?? 0));
  return clips;
}

function samplingNotes({ whole, clips }: PageContent['view']): string[] {
  if (clips.length > 0) return ['This page plays the moments around each result. Between them it has only samples.'];
  return whole ? ['Away from the moments that decided it, this page has only samples of the frames.'] : [];
}

/**
 * An episode's page for the public, which needs no server. Its words come from `open.sheet` and `open.episode`, so
 * give it those as they may be published. @throws UsageError for a game that is not one of the rubric's public ones.
 */
export async function publicReplay(open: CheckedEpisode, options: ReplayOptions): Promise<string> {
  const { assets, site, back, showsReplies, asClaimed } = options;
  const rules = open.rubric && rulesOf(open.rubric.rubric, open.episode.game);
  if (!rules || rules.heldOut || open.episode.heldOut) throw new UsageError('Only a public game has a public replay.');

  function render({ data, view, notes }: PageContent): string {
    const isBlank = view.tracks.some(({ source }) => source.kind === 'packed' && source.frames.length === 0);
    if (isBlank) throw new UsageError(['Its frames cannot be read.', ...notes].join(' '));
    const opensAt = view.axis.unit === 'tick' ? (view.trouble ?? 0) : (view.clips[0]?.[0] ?? 0);
    // An audit's own notes may name this machine's files and commands.
    const body = (
      <Shell name={site.name} home={site.home}>
        <ViewerBody sheet={open.sheet} data={data} view={view} notes={samplingNotes(view)}>
          <a class="button" href={back.href}>
            ← Back to the run
          </a>
        </ViewerBody>
      </Shell>
    );
    return renderPage({
      title: `${open.episode.id} · ${back.label}`,
      style: 'replay',
      script: 'replay',
      prelude: preludeOf(view),
      assets,
      data: { ...view, opensAt, hints: null },
      body,
    });
  }
  const data = publicPart(await examine(open, { asClaimed }), showsReplies);
  return packPage(data, render, clipsOf(data));
}
