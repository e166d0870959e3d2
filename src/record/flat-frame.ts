// Frames of a game that can give its picture in flat form. Their pixels are painted only if someone reads them.
import { BAND_ROWS } from '../games/band.js';
import type { FlatPicture, Frame } from '../model/engine.js';

const pictures = new WeakMap<Frame, FlatPicture>();

/** Where the frame has a flat form. A band is the very one that the frame before had exactly if its pixels are the same. */
export const flatOf = (frame: Frame): FlatPicture | undefined => pictures.get(frame);

/** A run of fewer bytes than this is written one by one. */
const SHORT_RUN = 48;

/** Paints a band's runs, each a colour and a length. A length of 0 repeats the row above. */
function paint(form: Uint8Array, rgb: Uint8Array, start: number, stride: number): void {
  for (let from = 0, to = start; from < form.length; from += 4) {
    const bytes = 3 * (form[from + 3] as number);
    if (bytes === 0) {
      rgb.copyWithin(to, to - stride, to);
      to += stride;
      continue;
    }
    let done = 0;
    for (; done < Math.min(bytes, SHORT_RUN); done += 3) {
      rgb[to + done] = form[from] as number;
      rgb[to + done + 1] = form[from + 1] as number;
      rgb[to + done + 2] = form[from + 2] as number;
    }
    for (; done < bytes; done *= 2) rgb.copyWithin(to + done, to, to + Math.min(done, bytes - done));
    to += bytes;
  }
}

/** Gives the function that makes one game's frames. They share their pixels, which nobody may write to. */
export function flatFrames(): (picture: FlatPicture) => Frame {
  let latest: readonly Uint8Array[] = [];
  let painted: readonly Uint8Array[] = [];
  let rgb: Uint8Array | undefined;

  function pixelsOf({ width, height, bands }: FlatPicture): Uint8Array {
    rgb ??= new Uint8Array(width * height * 3);
    for (const [index, form] of bands.entries()) {
      if (form !== painted[index]) paint(form, rgb, index * BAND_ROWS * width * 3, width * 3);
    }
    painted = bands;
    return rgb;
  }

  // A band can be drawn afresh and look the same, as when something moves under cover. No player may learn of that.
  function orEarlier(form: Uint8Array, index: number): Uint8Array {
    const earlier = latest[index];
    return earlier && (earlier === form || Buffer.compare(earlier, form) === 0) ? earlier : form;
  }

  return ({ width, height, bands }) => {
    latest = bands.map(orEarlier);
    const picture = { width, height, bands: latest };
    const frame = {
      width,
      height,
      get rgb() {
        return pixelsOf(picture);
      },
    };
    pictures.set(frame, picture);
    return frame;
  };
}
