import type { Json } from '../../model/json.js';
import { checkDepth, valueCounter } from '../damage.js';
import type { SaveFile } from './format.js';
import { Scanner, unescaped } from './scanner.js';
import { typedText } from './typed.js';

const WORD = /[^\s()";]+/y;
const BOOLEANS = new Map([
  ['#t', true],
  ['#f', false],
]);

/**
 * S-expressions, seen as XML is: `(name ...)` is an element, and every element but the root is in a list. An element
 * that holds only atoms is their value, and atoms beside elements are `#text`. @throws SaveDamage
 */
export function parse(file: SaveFile): Json {
  const scanner: Scanner = new Scanner(file.text(), 'an S-expression');
  const count = valueCounter();

  function atom(): Json {
    const quoted = scanner.quoted();
    if (quoted !== undefined) return unescaped(quoted);
    const word = scanner.match(WORD) ?? scanner.fail('a closing bracket');
    return BOOLEANS.get(word) ?? typedText(word);
  }

  /** Reads on from an opening bracket. A list that starts with no name is called `#list`. */
  function element(depth: number): [name: string, value: Json] {
    checkDepth(depth);
    const name = unescaped(scanner.quoted() ?? scanner.match(WORD) ?? '#list');
    const atoms: Json[] = [];
    const children = new Map<string, Json[]>();
    while (!scanner.takes(')')) {
      count();
      if (!scanner.takes('(')) {
        atoms.push(atom());
        continue;
      }
      const [child, value] = element(depth + 1);
      if (!children.get(child)?.push(value)) children.set(child, [value]);
    }
    const [first] = atoms;
    if (first === undefined) return [name, Object.fromEntries(children)];
    const text = atoms.length === 1 ? first : atoms;
    return [name, children.size === 0 ? text : { ...Object.fromEntries(children), '#text': text }];
  }

  if (!scanner.takes('(')) scanner.fail('an opening bracket');
  const root = element(1);
  if (!scanner.isDone) scanner.fail('to end, since a file has one root');
  return Object.fromEntries([root]);
}
