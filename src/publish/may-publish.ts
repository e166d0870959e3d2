// What of a run's evidence may be public. Each rule is asked of the published sheet, which anyone may have written,
// and again of the sheet that the evidence itself gives.
import { isShownOn } from '../grade/held-out.js';
import type { Sheet, SheetEpisode } from '../model/generated/sheet.js';
import { breaksSeal } from '../model/problems.js';

export const hasSecrets = ({ secrets, episodes }: Sheet) => Boolean(secrets) || episodes.some(({ heldOut }) => heldOut);

/** What the checks alone decided. */
export const automaticOf = (episode: SheetEpisode) => episode.automatic ?? episode;

export function replayableOn(sheet: Sheet): SheetEpisode[] {
  const played = sheet.episodes.filter(isShownOn(sheet)).filter(({ counts, evidence }) => counts && evidence);
  // Files that did not pass their checks may be of any game, such as a held-out one that was put in the wrong folder.
  return hasSecrets(sheet) ? played.filter((episode) => automaticOf(episode).verdict === 'verified') : played;
}

/** A bundle shows everything, so all of it must be known to be of this rubric's public games. */
export function mayBundle(sheet: Sheet): boolean {
  if (hasSecrets(sheet) || sheet.rubric?.recordedUnder || sheet.problems.length > 0) return false;
  return sheet.episodes.every(({ counts, problems }) => counts && !problems.some(breaksSeal));
}
