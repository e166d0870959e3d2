import { setTimeout as sleep } from 'node:timers/promises';
import type { DesktopAction } from '../../../model/actions.js';
import { readStep, type Step } from '../../../model/desktop.js';
import { keysOfChord, keysOfText } from '../../../system/x11-keys.js';
import type { Controls } from './controls.js';
import type { GameProgram } from './program.js';
import type { Windows } from './windows.js';

/** Long enough for a game that looks at its keys only once a frame, and draws slowly. */
const PRESS_MS = 80;

export interface Desktop {
  program: GameProgram;
  windows: Windows;
  controls: Controls;
}

function* pressesOf(step: Step): Generator<DesktopAction[]> {
  if (step.verb === 'click') {
    const { x, y } = step;
    yield [{ verb: 'move', x, y }];
    for (const verb of ['press', 'release'] as const) yield [{ verb, button: 'left', x, y }];
  }
  if (!('text' in step)) return;
  for (const keys of (step.verb === 'key' ? [keysOfChord(step.text) ?? []] : keysOfText(step.text)) ?? []) {
    yield keys.map((key) => ({ verb: 'down', key }));
    yield keys.toReversed().map((key) => ({ verb: 'up', key }));
  }
}

/** Does a rubric's steps, until they or the game end. They are the referee's own, so they are not logged. */
export async function takeSteps({ program, windows, controls }: Desktop, steps: readonly string[]): Promise<void> {
  const gone = new AbortController();
  void program.exit.then(() => gone.abort());
  const wait = (milliseconds: number) => sleep(milliseconds, null, { signal: gone.signal }).catch(() => {});
  for (const step of steps.flatMap((text) => readStep(text) ?? [])) {
    if (step.verb === 'wait') await wait(step.seconds * 1000);
    if (step.verb === 'signal') program.signal(step.signal);
    if (step.verb === 'maximize') windows.maximize();
    if (step.verb === 'close') await windows.close();
    for (const actions of pressesOf(step)) {
      for (const action of actions.flatMap((each) => controls.admit(each) ?? [])) controls.send(action);
      await wait(PRESS_MS);
    }
  }
}
