import type { RubricFile, VideoRules } from '../../model/rubric.js';
import { type Focus, filmedGames, isDrawn, type Rung, screenOf } from './edits.js';

export interface NextStep {
  words: string;
  focus?: Focus;
}

type Part = { region: number[]; text?: string };

const isFinished = ({ region, text }: Part) => isDrawn(region) && text !== '';

function* stepsFor(part: Part, what: string, focus: Focus): Generator<NextStep> {
  if (!isDrawn(part.region)) yield { words: `Drag a box round ${what}.`, focus };
  else if (part.text === '') yield { words: `Type what is written in ${what}.`, focus };
}

function* steps({ screens, ladder }: VideoRules): Generator<NextStep> {
  if (Object.keys(screens).length === 0) yield { words: 'Find a frame that shows a win, and take it as a screen.' };
  for (const [screen, own] of Object.entries(screens)) {
    yield* stepsFor(own, `the ${own.result === 'progress' ? 'label' : 'header'} of "${screen}"`, { screen });
    for (const [sample, each] of (own.digits ?? []).entries())
      yield* stepsFor(each, `sample ${sample + 1} of the digits of "${screen}"`, { screen, sample });
  }
  if (ladder.length === 0) yield { words: 'Add a rung, on a win or a counter.' };
  for (const [rung, { name, reads }] of ladder.entries()) {
    if (reads) yield* stepsFor(reads, `the ${reads.number ? 'number' : 'line'} that "${name}" reads`, { rung });
  }
}

/** The first thing that the author has yet to fill in, in the game that is being edited or else in another. */
export function nextStepIn(rubric: RubricFile, game: string): NextStep | undefined {
  const firstStep = (name: string): NextStep | undefined => steps(rubric.games[name] as VideoRules).next().value;
  const other = filmedGames(rubric).find(firstStep);
  const words = `"${other}" is not finished. Choose that game above, and finish it or remove it.`;
  return firstStep(game) ?? (other === undefined ? undefined : { words });
}

/** As much of the rules as can be tried on a recording already. Null where that is nothing. */
export function finishedPart(rules: VideoRules): VideoRules | null {
  const screens = Object.entries(rules.screens)
    .filter(([, screen]) => isFinished(screen))
    .map(([name, { digits = [], ...screen }]) => {
      const samples = digits.filter(isFinished);
      return [name, samples.length > 0 ? { ...screen, digits: samples } : screen];
    });
  const part = { ...rules, screens: Object.fromEntries(screens) };
  const canPay = ({ screen, reads }: Rung) => {
    const { result = 'loss' } = screenOf(part, screen) ?? {};
    return reads ? result !== 'loss' && isFinished(reads) : result === 'win';
  };
  return screens.length > 0 ? { ...part, ladder: rules.ladder.filter(canPay) } : null;
}
