// Plays any game through an OpenAI-compatible chat endpoint, and writes the request ledger.
// It reads OPENAI_BASE_URL, OPENAI_MODEL and, if the endpoint needs one, OPENAI_API_KEY.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const { OPENAI_BASE_URL: base, OPENAI_MODEL: model, OPENAI_API_KEY: apiKey, TICKPROOF_REQUESTS: ledger } = process.env;
const TRIES = 4;
const REMEMBERED_TURNS = 8;
const KEY = '[A-Z0-9]|SPACE|ENTER|BACKSPACE|ESC|UP|DOWN|LEFT|RIGHT|SHIFT';
const [X, Y] = ['[1-9]?\\d|[1-5]\\d\\d|6[0-3]\\d', '[1-9]?\\d|[1-3]\\d\\d|4[0-7]\\d'];
const ACTION = new RegExp(`^(?:(?:down|up) (?:${KEY})|(?:move|(?:press|release)(?: right)?) (?:${X}) (?:${Y}))$`);

const CONTROLS = `The screen is 640 by 480. Answer with JSON: {"actions": [...], "note": "what to remember"}.
An action is "move X Y", "press X Y", "release X Y", "press right X Y", "release right X Y", "down KEY" or "up KEY".
KEY is A to Z, 0 to 9, SPACE, ENTER, BACKSPACE, ESC, UP, DOWN, LEFT, RIGHT or SHIFT.
A key or button stays down until you let it go. A click is a press and then a release.`;

function stop(message) {
  console.error(message);
  process.exit(1);
}

function messagesFor({ instructions, actions, pace, tick, image_png }, earlier) {
  const names = actions?.map((name, index) => `${index} is ${name}`).join(', ');
  const controls = names ? `Answer with JSON: {"action": N, "note": "what to remember"}, where ${names}.` : CONTROLS;
  const [mode, n] = pace.split(':');
  const time =
    mode === 'clock' ? `It runs at ${n} ticks a second while you think.` : `It waits, then moves ${n} ticks.`;
  const text = [...earlier, `This is tick ${tick}.`].join('\n');
  const picture = { type: 'image_url', image_url: { url: `data:image/png;base64,${image_png}` } };
  return [
    { role: 'system', content: `You are playing a game. ${instructions}\n${time}\n${controls}` },
    { role: 'user', content: [{ type: 'text', text }, picture] },
  ];
}

async function complete(messages) {
  const headers = { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
  const request = { method: 'POST', headers, body: JSON.stringify({ model, messages }) };
  for (let tries = 1; ; tries++) {
    const response = await fetch(`${base.replace(/\/$/, '')}/chat/completions`, request).catch(() => null);
    if (response?.ok) {
      const body = await response.json();
      if (ledger)
        appendFileSync(ledger, `${JSON.stringify({ model: body.model ?? model, usage: body.usage ?? null })}\n`);
      return body.choices?.[0]?.message?.content ?? '';
    }
    const mayPass = !response || response.status === 429 || response.status >= 500;
    if (!mayPass || tries === TRIES) stop(response ? `${base} answered ${response.status}.` : `Cannot reach ${base}.`);
    await sleep(250 * 2 ** tries);
  }
}

/** A bad action would end the episode, so whatever the game would not take is left out. */
function choiceIn(text, names) {
  let said = {};
  try {
    said = JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
  } catch {
    // An answer with no JSON in it is a turn with no action.
  }
  if (names) return { action: Number.isInteger(said.action) && names[said.action] ? said.action : 0 };
  const actions = Array.isArray(said.actions) ? said.actions : [];
  return { actions: actions.filter((action) => typeof action === 'string' && ACTION.test(action)).slice(0, 100) };
}

if (!base || !model) stop('Set OPENAI_BASE_URL and OPENAI_MODEL.');
console.log(JSON.stringify({ ready: true }));
const earlier = [];
for await (const line of createInterface({ input: process.stdin })) {
  const observation = JSON.parse(line);
  const text = await complete(messagesFor(observation, earlier.slice(-REMEMBERED_TURNS)));
  earlier.push(`At tick ${observation.tick} you answered: ${text.slice(0, 500)}`);
  console.log(JSON.stringify({ nonce: observation.nonce, ...choiceIn(text, observation.actions) }));
}
