import { complete, picture } from './model.mjs';

const REMEMBERED_TURNS = 8;

/** Gives a function from a picture to the JSON in the model's answer, which remembers the last few answers. */
export function asker(system) {
  const earlier = [];
  return async (png) => {
    const text = [...earlier.slice(-REMEMBERED_TURNS), 'This is the screen now.'].join('\n');
    const messages = [
      { role: 'system', content: system },
      { role: 'user', content: [{ type: 'text', text }, picture(png)] },
    ];
    const answer = (await complete({ messages })).content ?? '';
    earlier.push(`You answered: ${answer.slice(0, 500)}`);
    try {
      return JSON.parse(answer.slice(answer.indexOf('{'), answer.lastIndexOf('}') + 1));
    } catch {
      // An answer with no JSON in it is a turn with no action.
      return {};
    }
  };
}

/** The strings in a list of the model's that pass a test. */
export function actionsIn({ actions }, isAction) {
  return (Array.isArray(actions) ? actions : [])
    .filter((each) => typeof each === 'string' && isAction(each))
    .slice(0, 100);
}
