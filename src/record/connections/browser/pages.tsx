import { galleryAssets, galleryPages } from '../../../web/gallery/pages.js';
import { GALLERY, GALLERY_ASSETS, GALLERY_ROOT } from '../../../web/gallery/paths.js';
import { Shell } from '../../../web/ui/layout.js';
import { renderPage } from '../../../web/ui/page.js';

type File = [path: string, make: () => string];

export const RUN_PAGE: File = [
  '',
  () =>
    renderPage({
      title: 'Play · tickproof',
      style: 'play',
      script: 'play',
      body: <noscript>Playing needs JavaScript.</noscript>,
      policy: { 'connect-src': "'self'" },
    }),
];

/** The gallery of these games, beside a run's page or by itself. */
export function galleryFiles(games: readonly string[], { hasRun }: { hasRun: boolean }): File[] {
  const links = [
    ...(hasRun ? [{ label: 'Your run', href: GALLERY_ROOT }] : []),
    { label: 'Gallery', href: GALLERY_ROOT + GALLERY, current: true },
  ];
  const pages = galleryPages(games).map(([path, make]): File => {
    function render(): string {
      const { title, body, ...rest } = make();
      const framed = <Shell links={links}>{body}</Shell>;
      return renderPage({
        ...rest,
        title: `${title} · tickproof`,
        body: framed,
        assets: GALLERY_ROOT + GALLERY_ASSETS,
      });
    }
    return [path, render];
  });
  return [...pages, ...galleryAssets(games)];
}
