import type { ComponentChildren } from 'preact';
import { GALLERY } from '../../web/gallery/paths.js';
import { Shell } from '../../web/ui/layout.js';
import { type Page, renderPage } from '../../web/ui/page.js';
import type { Outline } from './outline.js';
import { AGENTS, ASSETS, FRONT, GAMES, RANKINGS, REPORT_CSV, REPORT_JSON } from './paths.js';

/** What every page is made from. */
export interface Place {
  site: Outline;
  /** What goes before a path, to make it a link from this page. */
  root: string;
}

export interface Content extends Pick<Page, 'title' | 'script' | 'style' | 'data'> {
  /** The part of the site that it belongs to. */
  part: keyof typeof PARTS;
  body: ComponentChildren;
}

const PARTS = { Leaderboard: FRONT, Agents: AGENTS, Games: GAMES, Gallery: GALLERY };

/** The built files that pages link to. */
export const SITE_ASSETS = ['site.page.css', 'site.page.js', 'compare.page.js'];

/** It holds no date and no count, so that a page changes only when what it says does. */
export function framed(
  { site, root }: Place,
  { title, part, body, script = 'site', style = 'site', data }: Content,
): string {
  const links = Object.entries(PARTS)
    .filter(([, path]) => path !== GALLERY || site.gallery.length > 0)
    .map(([label, path]) => ({ label, href: root + path, current: label === part }));
  const footer = (
    <>
      Made by tickproof, which scores a run from its evidence and never from what it reports.{' '}
      <a href={root + RANKINGS}>All rankings</a> · <a href={root + REPORT_JSON}>JSON</a> ·{' '}
      <a href={root + REPORT_CSV}>CSV</a>
    </>
  );
  return renderPage({
    title: `${title} · ${site.title}`,
    ...{ script, style, data },
    assets: root + ASSETS,
    body: (
      <Shell name={site.title} home={root + FRONT} links={links} footer={footer}>
        {body}
      </Shell>
    ),
  });
}
