import { PLAYS } from './plays.js';

/** Each is written from the screenshots of a game's first play, but for the digits that only a loss shows. */
function rubricsOf(game: string) {
  const [width, height] = PLAYS[game].size;
  const box = (x: number, y: number, across: number, down: number) => [
    x / width,
    y / height,
    across / width,
    down / height,
  ];
  const win = (region: number[], text?: string, like = 'won.png') => ({ like, region, text, result: 'win' });
  const once = (screen: object, reads?: object) => ({
    screens: { won: screen },
    ladder: [{ name: 'win', points: 100, screen: 'won', reads }],
  });
  const counter = (label: number[], value: number[], goals: number[]) => ({
    screens: { score: { like: 'won.png', region: label, text: 'Score', result: 'progress' } },
    ladder: goals.map((atLeast) => ({
      name: `${atLeast} points`,
      points: 100 / goals.length,
      screen: 'score',
      reads: { region: value, number: { atLeast } },
    })),
  });
  return {
    fifteen: once(win(box(10, 274, 96, 19), 'COMPLETED!'), { region: box(106, 274, 80, 19), number: { equals: 5 } }),
    freedoom: {
      screens: { done: win(box(234, 47, 172, 41), undefined, 'map1.png') },
      ladder: [1, 2].map((n) => ({
        name: `map ${n}`,
        points: 50,
        screen: 'done',
        reads: { region: box(64, 0, 512, 46), like: `map${n}.png` },
      })),
    },
    xdemineur: once(
      { ...win(box(146, 24, 34, 34)), digits: [{ like: 'lost.png', region: box(31, 26, 79, 30), text: '0130' }] },
      { region: box(31, 26, 79, 30), number: { equals: 0 } },
    ),
    mines: once(win(box(254, 11, 138, 19), 'Congratulations!')),
    vitetris: counter(box(104, 75, 56, 17), box(104, 92, 68, 15), [30, 70]),
    'four-in-a-row': once(win(box(296, 16, 92, 22), 'Red wins!')),
    hangman: once(win(box(0, 242, 120, 21), 'You got it!')),
    'tile-world': once(win(box(474, 214, 140, 20), 'Level Completed')),
    'same-game': once(win(box(10, 227, 97, 20), 'COMPLETE!'), {
      region: box(107, 227, 90, 20),
      number: { atLeast: 250 },
    }),
    twiddle: once(win(box(10, 273, 94, 19), 'COMPLETED!'), { region: box(104, 273, 80, 19), number: { atMost: 6 } }),
    pegged: once(win(box(96, 143, 128, 35))),
    ninvaders: counter(box(232, 440, 62, 19), box(295, 440, 73, 19), [100, 200]),
  };
}

export const rulesOf = (game: string) => ({ evidence: 'video', budgetSeconds: 600, ...rubricsOf(game)[game] });

/** No threshold or rule of the grader was chosen with these in view. */
export const HELD_OUT = ['four-in-a-row', 'pegged', 'ninvaders', 'twiddle'];
