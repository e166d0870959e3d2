// The edits that need a frame or a reading from the server first.
import { place, toRegion } from '../../model/region.js';
import type { VideoRules } from '../../model/rubric.js';
import { call, callOnce, refusalOf } from './call.js';
import {
  addRung,
  addScreen,
  type Focus,
  freeName,
  isDrawn,
  type Rung,
  type Screen,
  screenOf,
  setRegion,
  targetOf,
  undrawn,
} from './edits.js';
import { metBy } from './number-edits.js';
import type { Moment, Refusal, RegionReading } from './protocol.js';
import { finishedPart } from './unfinished.js';
import type { Draft } from './use-draft.js';

/** What each part of the page works on. */
export interface Editing {
  draft: Draft;
  /** The frame that the recording is at. */
  moment: Moment | null;
  /** The region that the stage shows. With none, it shows the recording. */
  focus: Focus | null;
  setFocus(focus: Focus | null): void;
  /** Tells the author why something was not done. */
  tell(refusal: Refusal): void;
}

const SCREEN_NAMES = { win: 'won', loss: 'lost', progress: 'counter' };

/** Makes an action that tells the author of its own failure. */
function action<Args extends unknown[]>(run: (editing: Editing, ...args: Args) => Promise<void>) {
  return (editing: Editing, ...args: Args) =>
    run(editing, ...args).catch((error: unknown) => editing.tell(refusalOf(error)));
}

export const takeScreen = action(async ({ draft, moment, setFocus }, result: Screen['result']) => {
  if (!moment) return;
  const name = freeName(SCREEN_NAMES[result], Object.keys(draft.rules.screens));
  const { like } = await call('take', { ...moment, label: name });
  draft.changeRules((rules) => screenOf(rules, name) ?? addScreen(rules, name, like, result));
  setFocus({ screen: name });
});

export const retakeScreen = action(async ({ draft, moment, setFocus }, name: string) => {
  if (!moment) return;
  const { like } = await call('take', { ...moment, label: name });
  draft.changeRules((rules) => Object.assign(screenOf(rules, name) ?? {}, { like }));
  setFocus({ screen: name });
});

export const takeDigits = action(async ({ draft, moment, setFocus }, name: string) => {
  if (!moment) return;
  const { like } = await call('take', { ...moment, label: 'digits' });
  const sample = screenOf(draft.rules, name)?.digits?.length ?? 0;
  draft.changeRules((rules) => {
    const screen = screenOf(rules, name);
    if (screen) screen.digits = [...(screen.digits ?? []), { like, region: undrawn(), text: '' }];
  });
  setFocus({ screen: name, sample });
});

/** Puts a reading in the place of a value that was empty or was itself read, and never of one that the author typed. */
function fillIn(rules: VideoRules, focus: Focus, reading: RegionReading, before?: RegionReading): void {
  const holder = targetOf(rules, focus)?.holder;
  if (!holder) return;
  const isRead = holder.text === '' || (holder.text !== undefined && holder.text === before?.text);
  const isSample = 'screen' in focus && focus.sample !== undefined;
  if (holder.number) {
    const { atLeast } = holder.number;
    const isUntouched = atLeast === 0 || (atLeast !== undefined && atLeast === before?.number);
    if (isUntouched && reading.number !== undefined) holder.number.atLeast = reading.number;
  } else if (isRead && reading.isClear && (!isSample || /^[\d.,:%/ -]+$/.test(reading.text)))
    holder.text = reading.text;
  // A header that OCR cannot read is matched as a picture.
  else if (isRead && 'screen' in focus && !isSample) delete holder.text;
}

/** A drag and the reading that follows it are undone together. */
const stepOf = (focus: Focus, region: number[]) => JSON.stringify([focus, region]);

/** Reads the region in focus on its screenshot, and fills in what it says. `earlier` is where it was before. */
export const readInto = action(async ({ draft }, focus: Focus, like: string, region: number[], earlier?: number[]) => {
  const read = (area: number[]) => (isDrawn(area) ? callOnce('read', { from: { like }, region: area }) : undefined);
  const [reading, before] = await Promise.all([read(region), earlier && read(earlier)]);
  draft.changeRules(
    (rules) => {
      if (reading && `${targetOf(rules, focus)?.holder.region}` === `${region}`) fillIn(rules, focus, reading, before);
    },
    stepOf(focus, region),
  );
});

export function drawRegion(editing: Editing, focus: Focus, region: number[]): void {
  const target = targetOf(editing.draft.rules, focus);
  editing.draft.changeRules((rules) => setRegion(rules, focus, region), stepOf(focus, region));
  if (target) readInto(editing, focus, target.like, region, target.holder.region);
}

async function viewsAt(rules: VideoRules, moment: Moment | null) {
  const part = finishedPart(rules);
  const views = moment && part ? await call('inspect', { ...moment, rules: part }) : [];
  return views.filter(({ verdict }) => verdict === 'agrees');
}

/** What a rung would have to read to be paid by this frame, or why the frame cannot say. */
async function lineAt(
  rules: VideoRules,
  { name, screen, reads }: Rung,
  moment: Moment,
): Promise<Partial<Rung['reads']> | string> {
  const view = (await viewsAt(rules, moment)).find((each) => each.screen === screen);
  if (!view) return `This frame does not show "${screen}". Go to one that does.`;
  if (!reads || !isDrawn(reads.region)) return `Drag a box round what "${name}" reads first.`;
  if (reads.like !== undefined) {
    if (view.moved)
      return `In this frame "${screen}" is not where its screenshot has it, so their regions would differ.`;
    return call('take', { ...moment, label: name });
  }
  const region = place(toRegion(reads.region), view.placement).map((part) => Math.min(1, Math.max(0, part)));
  const { text, isClear, number } = await call('read', { from: moment, region });
  if (reads.number) {
    if (number === undefined) return 'No number can be read in this frame.';
    const test = metBy(reads.number, number);
    return test
      ? { number: test }
      : `This frame reads ${number}. The test has several parts, so type it where it belongs.`;
  }
  return isClear ? { text } : 'The line cannot be read in this frame. Type it, or match it as a picture.';
}

export const fillRung = action(async ({ draft, moment, tell }, n: number) => {
  const rung = draft.rules.ladder[n];
  if (!rung || !moment) return;
  const line = await lineAt(draft.rules, rung, moment);
  if (typeof line === 'string') return tell({ message: line });
  draft.changeRules(({ ladder }) => Object.assign(ladder.find(({ name }) => name === rung.name)?.reads ?? {}, line));
});

/** Adds a rung for what the frame shows, or else one like the last. */
export const takeRung = action(async ({ draft, moment }) => {
  const { rules } = draft;
  const paying = Object.keys(rules.screens).filter((name) => screenOf(rules, name)?.result !== 'loss');
  const shown = (await viewsAt(rules, moment)).map(({ screen }) => screen).filter((name) => paying.includes(name));
  const last = rules.ladder.at(-1)?.screen;
  const choices = shown.length > 0 ? shown : paying;
  const screen = choices.find((name) => name === last) ?? choices[0];
  if (screen === undefined) return;
  const line = moment && (await lineAt(rules, addRung(structuredClone(rules), screen), moment));
  draft.changeRules((now) => {
    const { reads } = addRung(now, screen);
    if (reads && typeof line === 'object') Object.assign(reads, line);
    else if (reads?.text) reads.text = '';
  });
});
