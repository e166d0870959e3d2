import { overlap, place } from '../../model/region.js';
import { CHANCE, LIKELY, SURE } from '../find/match.js';
import { areOpposed, type KnownScreen } from '../known.js';
import { ALTERED, type Comparison, compare } from './compare.js';
import { hidesNeighbour, isCrossed, isCutOff, shareInView } from './hidden.js';
import type { Judgement, MatchedFrame, ReadingContext } from './reader.js';
import { readText, says } from './text.js';
import { contains, type Reading, slipOf, textKey } from './votes.js';

/** Decides by its header whether the frames show a screen. A win must be in every frame, and a loss in one. */
export async function judgeHeader(
  context: ReadingContext,
  screen: KnownScreen,
  frames: MatchedFrame[],
): Promise<Judgement> {
  const [first, ...rest] = frames;
  if (!first) return { verdict: 'differs', readings: [] };
  const needed: Frames = screen.result === 'loss' ? [first] : [first, ...rest];
  const { text } = screen.header;
  const judging =
    text === undefined ? judgePicture(context, screen, needed) : judgeWords(context, screen, text, needed);
  return screen.result === 'loss' ? judging : allowForHiding(screen, first, await judging);
}

/** What is hidden of a header neither confirms it nor tells against it. */
function allowForHiding(screen: KnownScreen, frame: MatchedFrame, judgement: Judgement): Judgement {
  const { verdict, readings } = judgement;
  const { text = '' } = screen.header;
  if (verdict === 'agrees') {
    // The one slip that a text may have could be the letter that is hidden: the W of "WARIO WINS".
    const hasSlipped = judgement.confirmedBy === 'words' && readings.some(({ raw }) => slipOf(raw, text));
    const isHidden =
      isCutOff(screen, frame) ||
      (hasSlipped && shareInView(screen, frame) !== undefined) ||
      (frame.moved && hidesNeighbour(screen, frame));
    return isHidden ? { verdict: 'hidden', readings } : judgement;
  }
  if (verdict === 'likely' && frame.moved) return { ...judgement, shareInView: shareInView(screen, frame) };
  if (verdict !== 'differs' || readings[0]?.kind === 'listed') return judgement;
  const share = shareInView(screen, frame);
  if (share !== undefined) return { verdict: 'hidden', readings, shareInView: share };
  if (frame.likeness >= likelyFrom(frame) && isCrossed(screen, frame)) return { verdict: 'hidden', readings };
  // A cover in the colour of the ground leaves no trace but the words that are missing.
  const raw = readings[0]?.raw ?? '';
  const isPart = !frame.moved && textKey(raw) !== '' && contains(text, raw);
  return isPart ? { verdict: 'hidden', readings } : judgement;
}

type Frames = [MatchedFrame, ...MatchedFrame[]];

function compareHeader(screen: KnownScreen, { frame, placement }: MatchedFrame): Comparison {
  return compare(screen.picture, frame, place(screen.region, placement));
}

function readHeader({ ocr, screens }: ReadingContext, screen: KnownScreen, { frame, placement }: MatchedFrame) {
  return readText(
    ocr,
    frame,
    place(screen.region, placement),
    screens.map(({ header }) => header),
    screen.picture,
  );
}

/** From this likeness, a header that is not confirmed is left to a reviewer. */
const likelyFrom = ({ moved }: MatchedFrame) => LIKELY + (moved ? CHANCE : 0);

async function judgePicture(context: ReadingContext, screen: KnownScreen, frames: Frames): Promise<Judgement> {
  const [frame, ...rest] = frames;
  const own = compareHeader(screen, frame);
  const differs = { verdict: 'differs', readings: [] as Reading[] } as const;
  if (own.fit === 'other' && frame.likeness < SURE) return differs;
  if (isRivalCloser(context, screen, frame, own)) return differs;
  if (own.fit === 'same' && rest.every((each) => compareHeader(screen, each).fit === 'same')) {
    return agreeUnlessLost(context, screen, frame, { confirmedBy: 'picture', readings: [] });
  }
  const isLikely = screen.result !== 'loss' && (own.fit === 'same' || frame.likeness >= likelyFrom(frame));
  return isLikely ? { verdict: 'likely', isAltered: own.error > ALTERED.least, readings: [] } : differs;
}

/** Whether another screen's header, in the same place, is plainly what the frame shows instead. */
function isRivalCloser({ screens }: ReadingContext, screen: KnownScreen, frame: MatchedFrame, own: Comparison) {
  return screens.some((rival) => {
    if (rival === screen || overlap(rival.region, screen.region) < 0.5) return false;
    const { fit, error } = compareHeader(rival, frame);
    return fit === 'same' && 1.5 * error + 0.01 < own.error;
  });
}

async function judgeWords(
  context: ReadingContext,
  screen: KnownScreen,
  text: string,
  frames: Frames,
): Promise<Judgement> {
  const [frame] = frames;
  const readings: Reading[] = [];
  for (const each of frames) {
    const reading = await readHeader(context, screen, each);
    readings.push(reading);
    if (!says(reading, text)) break;
  }
  const [reading, last] = [readings[0], readings.at(-1)] as [Reading, Reading];
  const opposites = context.screens.filter((other) => areOpposed(other, screen));
  if (opposites.some(({ header }) => header.text !== undefined && hasBoth(reading.raw, text, header.text))) {
    return { verdict: 'both-ways', readings };
  }

  const picture = compareHeader(screen, frame);
  const agree = (confirmedBy: Judgement['confirmedBy']) =>
    agreeUnlessLost(context, screen, frame, { confirmedBy, readings });
  if (says(last, text)) {
    // A wrong letter where the picture differs too is no slip of the OCR's.
    const isDoubted = picture.fit === 'altered' && readings.every(({ raw }) => slipOf(raw, text) !== undefined);
    if (isDoubted && screen.result !== 'loss') return { verdict: 'likely', readings };
    return agree(picture.fit === 'same' ? 'both' : 'words');
  }
  const isOtherText = last.kind === 'listed' || last.kind === 'sibling';
  const looksRight =
    picture.fit === 'same' && frames.slice(1).every((each) => compareHeader(screen, each).fit === 'same');
  if (looksRight && !isOtherText && !isRivalCloser(context, screen, frame, picture)) return agree('picture');
  if (reading.kind === 'respelled' && picture.fit === 'altered') return { verdict: 'differs', readings };

  const needed = likenessToOverrule(reading, text, frame);
  if (screen.result !== 'loss')
    return { verdict: says(reading, text) || frame.likeness >= needed ? 'likely' : 'differs', readings };
  return frame.likeness >= Math.max(SURE, needed) ? agree('picture') : { verdict: 'differs', readings };
}

function hasBoth(raw: string, one: string, other: string): boolean {
  return contains(raw, one) && contains(raw, other) && !contains(one, other) && !contains(other, one);
}

/** How like its screenshot a header must look, to outweigh a reading that is not its text. */
function likenessToOverrule({ raw, kind }: Reading, text: string, frame: MatchedFrame): number {
  // More letters beside the header's own may be bits of the picture behind it.
  const other = contains(raw, text) ? LIKELY : SURE;
  const never = Number.POSITIVE_INFINITY;
  return { listed: never, sibling: never, other, illegible: likelyFrom(frame), near: 0, respelled: 0 }[kind];
}

async function agreeUnlessLost(
  context: ReadingContext,
  screen: KnownScreen,
  frame: MatchedFrame,
  grounds: Omit<Judgement, 'verdict'>,
): Promise<Judgement> {
  const loss = screen.result === 'win' ? await findLoss(context, frame, screen) : undefined;
  return loss ? { verdict: 'both-ways', readings: grounds.readings, loss } : { verdict: 'agrees', ...grounds };
}

/** A loss that is written beside a win, even in letters that look nothing like its screenshot's. */
async function findLoss(context: ReadingContext, frame: MatchedFrame, win: KnownScreen): Promise<Judgement['loss']> {
  const area = ({ region }: KnownScreen) => region[2] * region[3];
  for (const loss of context.screens.filter(({ result }) => result === 'loss')) {
    const { text } = loss.header;
    const wasSeen = overlap(win.region, loss.region) > 0.9 && area(loss) < area(win) * 1.2;
    if (text === undefined || wasSeen || contains(win.header.text ?? '', text)) continue;
    const reading = await readHeader(context, loss, frame);
    if (contains(reading.text ?? reading.raw, text)) return { screen: loss, reading };
  }
  return undefined;
}
