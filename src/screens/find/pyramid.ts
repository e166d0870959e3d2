// A picture at each halving, and the sweeps of it. Much of a game's screen is often as it was in the picture before,
// and what was found there then stands, so only the rest is swept again.
import { remembered } from '../../model/collections.js';
import type { Size } from '../../model/region.js';
import type { Grey } from '../../system/image.js';
import { type Sums, sumPlane } from './plane.js';
import { type EdgeMaps, halve, mapEdges, type Spot, sweep } from './sweep.js';
import type { Template } from './template.js';

/** A frame in one channel. What is worked out from it is kept, since the screens share it. */
export interface Pyramid {
  /** Row by row. A template is always swept for with the same halvings and threshold. */
  spots(halvings: number, threshold: number, template: Template): Spot[];
  sums(): Sums;
}

/** What the last pyramid of a size worked out. The next writes over it, as fresh memory costs more than the work. */
export interface Spent {
  /** No template is larger than this. */
  reach: Size;
  maps: Map<string, EdgeMaps>;
  sums?: Sums;
  values?: Buffer;
  spots?: Map<Template, Spot[]>;
}

/** In pixels. The right and the bottom are just past it. */
type Box = Record<'left' | 'top' | 'right' | 'bottom', number>;

/** A larger share of a picture is not worth cutting out. */
const MOST_CHANGED = 0.75;

export function openPyramid(picture: Grey, spent?: Spent): Pyramid {
  const level: (halvings: number) => Grey = remembered((halvings) =>
    halvings === 0 ? picture : halve(level(halvings - 1)),
  );
  const before = spent?.spots;
  const found = new Map<Template, Spot[]>();
  const changed = spent && noteChange(picture, spent);
  if (spent) spent.spots = found;
  const partAt = remembered(
    (halvings: number) => changed && partToSweep(level(halvings), halvings, changed, spent.reach),
  );

  const maps = new Map<string, EdgeMaps>();
  function edgesOf(halvings: number, threshold: number, part?: Box): EdgeMaps {
    const key = `${halvings} ${threshold} ${part ? 'part' : 'whole'}`;
    const made =
      maps.get(key) ?? mapEdges(part ? cut(level(halvings), part) : level(halvings), threshold, spent?.maps.get(key));
    spent?.maps.set(key, made);
    maps.set(key, made);
    return made;
  }

  return {
    spots(halvings, threshold, template) {
      const known = before?.get(template);
      const part = known && partAt(halvings);
      const swept = sweep(edgesOf(halvings, threshold, part), template);
      const spots = known && part ? merge(known, swept, part, template) : swept;
      found.set(
        template,
        spots.sort((a, b) => a.y - b.y || a.x - b.x),
      );
      return spots;
    },
    sums: remembered(() => {
      const sums = sumPlane(picture, spent?.sums);
      if (spent) spent.sums = sums;
      return sums;
    }),
  };
}

/** What holds all the pixels that differ from the last picture's, whose place this one then takes. */
function noteChange({ width, height, values }: Grey, spent: Spent): Box {
  spent.values ??= Buffer.alloc(values.length);
  const old = spent.values;
  const box = { left: width, top: height, right: 0, bottom: 0 };
  for (let y = 0, row = 0; y < height; y++, row += width) {
    if (old.compare(values, row, row + width, row, row + width) === 0) continue;
    box.top = Math.min(box.top, y);
    box.bottom = y + 1;
    for (let x = 0; x < box.left; x++) if (old[row + x] !== values[row + x]) box.left = x;
    for (let x = width; x > box.right; x--) if (old[row + x - 1] !== values[row + x - 1]) box.right = x;
  }
  old.set(values);
  return box.bottom > 0 ? box : { left: 0, top: 0, right: 0, bottom: 0 };
}

/** All of a halved picture that a template may cover while it covers a changed pixel. */
function partToSweep({ width, height }: Size, halvings: number, changed: Box, reach: Size): Box | undefined {
  const left = Math.max(0, (changed.left >> halvings) - reach.width);
  const top = Math.max(0, (changed.top >> halvings) - reach.height);
  const right = Math.min(width, (changed.right >> halvings) + reach.width);
  const bottom = Math.min(height, (changed.bottom >> halvings) + reach.height);
  return (right - left) * (bottom - top) > MOST_CHANGED * width * height ? undefined : { left, top, right, bottom };
}

function cut(picture: Grey, { left, top, right, bottom }: Box): Grey {
  const [width, height] = [right - left, bottom - top];
  const values = new Uint8Array(width * height);
  for (let y = 0, from = top * picture.width + left; y < height; y++, from += picture.width)
    values.set(picture.values.subarray(from, from + width), y * width);
  return { width, height, values };
}

/** The spots that were known, with those within a part replaced by what its sweep found. */
function merge(known: Spot[], swept: Spot[], { left, top, right, bottom }: Box, { width, height }: Size): Spot[] {
  return [
    ...known.filter(({ x, y }) => x < left || y < top || x + width > right || y + height > bottom),
    ...swept.map(({ x, y, score }) => ({ x: x + left, y: y + top, score })),
  ];
}
