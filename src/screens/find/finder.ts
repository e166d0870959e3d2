import { groupBy } from '../../model/collections.js';
import { overlap, place, WHOLE } from '../../model/region.js';
import type { Grey } from '../../system/image.js';
import type { PlaneCrop } from '../../video/crops.js';
import type { KnownScreen } from '../known.js';
import { planSearch, searchedSize, searchPicture, unspent } from './anywhere.js';
import { correlate } from './likeness.js';
import { bestMatch, CANDIDATE, CHANCE, type FrameLayout, LIKELY, type Match, SURE } from './match.js';
import { pieceAnywhere, pieceInPlace, planPieces } from './partial.js';
import { openPyramid } from './pyramid.js';
import { usualPlacements } from './usual-places.js';

/** Finds screens in frames of one layout. */
export interface Finder {
  /** The parts of each frame that it needs. */
  crops: PlaneCrop[];
  /** The best match for each screen. */
  find(cut: (crop: PlaneCrop) => Grey): Map<KnownScreen, Match>;
}

const lastMade = new WeakMap<readonly KnownScreen[], { key: string; finder: Finder }>();

/** The same as the last time, for the same screens and layout. */
export function finderFor(screens: readonly KnownScreen[], { width, height, picture }: FrameLayout): Finder {
  const key = `${width} ${height} ${picture}`;
  const last = lastMade.get(screens);
  const finder = last?.key === key ? last.finder : makeFinder(screens, { width, height, picture });
  lastMade.set(screens, { key, finder });
  return finder;
}

/** Each screen is matched in its usual places, and looked for in the whole frame unless it is plainly in one of those. */
function makeFinder(screens: readonly KnownScreen[], layout: FrameLayout): Finder {
  const groups = [...groupBy(screens, ({ channel }) => channel).values()].map((sharing) => {
    const { channel } = sharing[0];
    const whole = { ...searchedSize(sharing, layout), region: WHOLE, channel, quick: true, fleeting: true };
    const plans = sharing.map((screen) => {
      const { width, height } = screen.pattern;
      const usual = usualPlacements(screen, layout).map((placement) => {
        return { placement, region: place(screen.region, placement), width, height, channel };
      });
      const search = planSearch(screen, layout, whole);
      return { screen, usual, search, pieces: planPieces(search, whole) };
    });
    const searches = plans.flatMap(({ search, pieces }) => [search, ...pieces.map((piece) => piece.search)]);
    return { whole, plans, spent: unspent(searches) };
  });
  return {
    crops: groups.flatMap(({ whole, plans }) => [whole, ...plans.flatMap(({ usual }) => usual)]),
    find(cut) {
      const matches = new Map<KnownScreen, Match>();
      for (const { whole, plans, spent } of groups) {
        const picture = cut(whole);
        const pyramid = openPyramid(picture, spent);
        for (const { screen, usual, search, pieces } of plans) {
          const inPlace = bestMatch(
            usual.map((crop) => {
              const patch = cut(crop);
              return { placement: crop.placement, patch, likeness: correlate(screen.pattern, patch).likeness };
            }),
          );
          const moved = inPlace.likeness < SURE ? searchPicture(search, whole, pyramid) : undefined;
          const best = choose(inPlace, moved);
          const partial =
            best.likeness < LIKELY &&
            (pieceInPlace(screen, inPlace) ?? pieceAnywhere(screen, pieces, picture, pyramid));
          matches.set(screen, partial && isBetter(screen, partial, best) ? partial : best);
        }
      }
      return matches;
    },
  };
}

/** A header that is a candidate in its usual place gains nothing by a piece that is there too. */
function isBetter({ strokes }: KnownScreen, partial: Match, whole: Match): boolean {
  if (whole.likeness < CANDIDATE) return true;
  const isThere = overlap(place(strokes, partial.placement), place(strokes, whole.placement)) > 0.7;
  return (whole.moved || !isThere) && partial.likeness > whole.likeness;
}

function choose(inPlace: Match, moved: Match | undefined): Match {
  const { patch, ...best } = moved && moved.likeness - CHANCE > inPlace.likeness ? moved : inPlace;
  return best.likeness >= CANDIDATE ? { ...best, patch } : best;
}
