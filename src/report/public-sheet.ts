import { withholdOpenSeeds } from '../grade/fair-play.js';
import { hideHeldOut } from '../grade/held-out.js';
import type { Sheet } from '../model/generated/sheet.js';

/** Any sheet, revealed or not, as a report or a site may show it. One that is public already stays as it is. */
export function publicSheet(sheet: Sheet): Sheet {
  const drawn = sheet.seeds === 'drawn' ? sheet.episodes.filter(({ counts }) => counts) : [];
  return hideHeldOut(withholdOpenSeeds(sheet, drawn));
}
