import { createInterface } from 'node:readline';
import { actionsIn, asker } from './turns.mjs';

const KEY_ACTION = /^(?:down|up) (?:[A-Z0-9]|SPACE|ENTER|BACKSPACE|ESC|UP|DOWN|LEFT|RIGHT|SHIFT)$/;
const POINTER_ACTION = /^(?:move|(?:press|release)(?: right)?) (0|[1-9]\d*) (0|[1-9]\d*)$/;

/** A bad action would end the episode, so whatever the game would not take is left out. */
function choiceIn(said, { actions: names, image_png }) {
  if (names) return { action: Number.isInteger(said.action) && names[said.action] ? said.action : 0 };
  const header = Buffer.from(image_png.slice(0, 32), 'base64');
  function isAction(action) {
    const [, x, y] = POINTER_ACTION.exec(action) ?? [];
    return KEY_ACTION.test(action) || (Number(x) < header.readUInt32BE(16) && Number(y) < header.readUInt32BE(20));
  }
  return { actions: actionsIn(said, isAction) };
}

export async function play(task) {
  let ask;
  console.log(JSON.stringify({ ready: true }));
  for await (const line of createInterface({ input: process.stdin })) {
    const observation = JSON.parse(line);
    const choice = observation.actions ? '"action": N' : '"actions": [...]';
    ask ??= asker(`${task}\n\nAnswer with JSON: {${choice}, "note": "what to remember"}.`);
    const said = await ask(observation.image_png);
    console.log(JSON.stringify({ nonce: observation.nonce, ...choiceIn(said, observation) }));
  }
}
