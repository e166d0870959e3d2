import { z } from 'zod';
import { type Hands, WrongCall } from './hands.js';

export interface Tool {
  description: string;
  inputSchema: { type: 'object' };
  /** @throws WrongCall, before it has done anything. */
  run(hands: Hands, given: unknown): Promise<void>;
}

/** Clients commonly give up on a call after a minute. */
const MOST_SECONDS = 50;
const MOST_KEYS = 500;
const MOST_TURNS = 10_000;
const MOST_NOTCHES = 100;
const MOST_PIXELS = 32_767;

// A list of two and not a tuple, since not every provider takes a tuple's schema.
const pair = z.array(z.number()).length(2);
const coordinate = pair.describe('[x, y] in pixels');
const here = pair.optional().describe('[x, y] in pixels. The default is where the pointer is');
const keyText = z.string().min(1).max(MOST_KEYS).describe("In xdotool's spelling, such as a, Return, Up or ctrl+s");
const modifiers = z.string().max(MOST_KEYS).optional().describe('Keys to hold meanwhile, such as shift');
const duration = z.number().min(0).max(MOST_SECONDS).describe('Seconds, of game time in tick mode');
const distance = z.int().min(-MOST_PIXELS).max(MOST_PIXELS);

function tool<Shape extends z.ZodRawShape>(
  description: string,
  shape: Shape,
  run: (hands: Hands, args: z.infer<z.ZodObject<Shape>>) => Promise<void>,
): Tool {
  // A misspelt `coordinate` would otherwise click wherever the pointer is.
  const schema = z.strictObject(shape);
  const { $schema: _, ...inputSchema } = z.toJSONSchema(schema);
  return {
    description,
    inputSchema: { ...inputSchema, type: 'object' },
    run(hands, given) {
      const { data, error } = schema.safeParse(given);
      if (!error) return run(hands, data as z.infer<z.ZodObject<Shape>>);
      const takes = Object.keys(shape).join(', ') || 'no arguments';
      throw new WrongCall(`${z.prettifyError(error).slice(0, 1000)}\nThis tool takes ${takes}.`);
    },
  };
}

function click(description: string, button: 'left' | 'middle' | 'right', times = 1): Tool {
  return tool(description, { coordinate: here, text: modifiers }, async (hands, { coordinate, text }) => {
    const at = hands.point(coordinate);
    await hands.holding(text ? hands.chord(text) : [], async () => {
      await hands.reachToPress(at);
      for (let time = 0; time < times; time++) {
        hands.act({ verb: 'press', button, ...at });
        await hands.beat();
        hands.endClick(button, at);
      }
    });
    await hands.afterRelease();
  });
}

function leftButton(description: string, verb: 'press' | 'release'): Tool {
  return tool(description, { coordinate: here }, async (hands, { coordinate }) => {
    await hands.reach(hands.point(coordinate), verb);
    await hands.settle();
  });
}

function keyChange(description: string, verb: 'down' | 'up'): Tool {
  return tool(description, { text: keyText }, (hands, { text }) => {
    hands.keys(verb, hands.chord(text));
    return hands.settle();
  });
}

async function tapEach(hands: Hands, chords: readonly string[][]): Promise<void> {
  for (const keys of chords) if (hands.goesOn) await hands.holding(keys, () => hands.beat());
  await hands.afterRelease();
}

const AT_ANY_PACE: Record<string, Tool> = {
  screenshot: tool('Look at the screen.', {}, async () => {}),
  left_click: click('Click the left button.', 'left'),
  right_click: click('Click the right button.', 'right'),
  middle_click: click('Click the middle button.', 'middle'),
  double_click: click('Click the left button twice.', 'left', 2),
  mouse_move: tool('Move the pointer to a point.', { coordinate }, async (hands, { coordinate }) => {
    await hands.reach(hands.point(coordinate));
    await hands.settle();
  }),
  mouse_move_by: tool(
    'Move the pointer by a distance, as games that grab it need. Give dx and dy, or both as coordinate.',
    { dx: distance.optional(), dy: distance.optional(), coordinate: z.array(distance).length(2).optional() },
    async (hands, given) => {
      const [dx, dy] = given.coordinate ?? [given.dx, given.dy];
      if ((dx ?? dy) === undefined) throw new WrongCall('Give dx and dy, in pixels to the right and down.');
      await hands.showDrag();
      hands.act({ verb: 'move-by', dx: dx ?? 0, dy: dy ?? 0 });
      await hands.settle();
    },
  ),
  left_click_drag: tool(
    'Press the left button at start_coordinate, move to coordinate, and let go.',
    { start_coordinate: here, coordinate },
    async (hands, given) => {
      const [from, to] = [hands.point(given.start_coordinate), hands.point(given.coordinate)];
      await hands.reachToPress(from);
      hands.act({ verb: 'press', button: 'left', ...from });
      await hands.beat();
      hands.act({ verb: 'move', ...to });
      await hands.beat();
      hands.act({ verb: 'release', button: 'left', ...to });
      await hands.beat();
    },
  ),
  left_mouse_down: leftButton('Press the left button, and keep it down.', 'press'),
  left_mouse_up: leftButton('Let go of the left button.', 'release'),
  scroll: tool(
    'Turn the wheel.',
    {
      coordinate: here,
      scroll_direction: z.enum(['up', 'down', 'left', 'right']),
      scroll_amount: z.int().min(0).max(MOST_NOTCHES).optional().describe('Notches. The default is 1'),
      text: modifiers,
    },
    (hands, { coordinate, scroll_direction: direction, scroll_amount: notches = 1, text }) => {
      const at = hands.point(coordinate);
      return hands.holding(text ? hands.chord(text) : [], () => {
        hands.act({ verb: 'move', ...at });
        for (let notch = 0; notch < notches; notch++) hands.act({ verb: 'scroll', direction, ...at });
        return hands.beat();
      });
    },
  ),
  key: tool(
    'Press and let go of a key or combination, or of several with spaces between.',
    { text: keyText },
    (hands, { text }) => {
      const chords = (text.match(/\S+/g) ?? [text]).map((each) => hands.chord(each));
      return tapEach(hands, chords);
    },
  ),
  type: tool('Type a text, one key at a time.', { text: z.string().min(1).max(MOST_KEYS) }, (hands, { text }) =>
    tapEach(hands, hands.spell(text)),
  ),
  hold_key: tool('Hold a key or combination for a time.', { text: keyText, duration }, async (hands, given) => {
    await hands.holding(hands.chord(given.text), () => hands.passSeconds(given.duration));
    await hands.afterRelease();
  }),
  key_down: keyChange('Press a key or combination, and keep it down.', 'down'),
  key_up: keyChange('Let go of a key or combination.', 'up'),
  wait: tool('Let time pass.', { duration }, (hands, given) => hands.passSeconds(given.duration)),
};

const advance = tool(
  'Let turns pass, with whatever is held down.',
  { turns: z.int().min(1).max(MOST_TURNS).optional().describe('The default is 1') },
  (hands, { turns = 1 }) => hands.passTurns(turns),
);

/** The tools for a game that waits, or for one on a clock. */
export const toolsFor = (waits: boolean) => new Map(Object.entries(waits ? { ...AT_ANY_PACE, advance } : AT_ANY_PACE));
