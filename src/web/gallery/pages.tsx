// Makes the gallery's files, in Node. A site and `play` each put the pages in their own frame.
import { isReplayed, rulesOf } from '../../model/rubric.js';
import { CATALOG, gameScript } from '../../replay/catalog.js';
import { loadRubric } from '../../rubric/find.js';
import { PageHeading } from '../ui/layout.js';
import { builtAsset, type Page } from '../ui/page.js';
import { Notice } from '../ui/text.js';
import { Cards } from './cards.js';
import { type Exhibit, Tags } from './exhibit.js';
import { GALLERY, GALLERY_ASSETS, GALLERY_ROOT, gameScriptPath, practicePath } from './paths.js';

export type GalleryPage = Required<Pick<Page, 'title' | 'body' | 'script' | 'style' | 'data'>>;

const BUILT = ['gallery.page.css', 'gallery.page.js', 'practice.page.js'];
/** For a game that is newer than the rubric. */
const USUAL_LIMIT_TICKS = 10_800;

/** The rubric has every tag of the first twelve games, and each game's time limit. */
function exhibitOf(name: string): Exhibit {
  const game = CATALOG.games[name];
  const rules = rulesOf(loadRubric('arcade-70').rubric, name);
  if (!game) throw new Error(`The arcade has no game ${name}.`);
  const limitTicks = isReplayed(rules) ? rules.limitTicks : USUAL_LIMIT_TICKS;
  return { name, title: game.title, brief: game.brief, tags: rules?.tags ?? game.tags ?? [], limitTicks };
}

function listPage(games: readonly string[]): GalleryPage {
  const exhibits = games.map(exhibitOf);
  const body = (
    <div id="gallery">
      <Cards exhibits={exhibits} />
    </div>
  );
  return { title: 'Gallery', body, style: 'gallery', script: 'gallery', data: exhibits };
}

function practicePage(name: string): GalleryPage {
  const exhibit = exhibitOf(name);
  const body = (
    <>
      <PageHeading eyebrow={<a href={GALLERY_ROOT + GALLERY}>All games</a>} title={exhibit.title}>
        <Tags tags={exhibit.tags} />
      </PageHeading>
      <div id="practice">
        <p>{exhibit.brief}</p>
        <noscript>
          <Notice>Playing needs JavaScript.</Notice>
        </noscript>
      </div>
    </>
  );
  return { title: exhibit.title, body, style: 'gallery', script: 'practice', data: exhibit };
}

/** What makes each page, by its path. With no game there is none. */
export function galleryPages(games: readonly string[]): [path: string, make: () => GalleryPage][] {
  if (games.length === 0) return [];
  return [
    ...games.map((game): [string, () => GalleryPage] => [practicePath(game), () => practicePage(game)]),
    [GALLERY, () => listPage(games)],
  ];
}

/** What makes each script and style that those pages load, by its path. */
export function galleryAssets(games: readonly string[]): [path: string, make: () => string][] {
  if (games.length === 0) return [];
  return [
    ...BUILT.map((file): [string, () => string] => [GALLERY_ASSETS + file, () => builtAsset(file)]),
    ...games.map((game): [string, () => string] => [gameScriptPath(game), () => gameScript(game)]),
  ];
}
