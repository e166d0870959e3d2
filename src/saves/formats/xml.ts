import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { messageOf } from '../../model/errors.js';
import type { Json } from '../../model/json.js';
import { describeBytes, LIMITS } from '../../model/limits.js';
import { checkDepth, checkMarks, SaveDamage, SaveTooLarge } from '../damage.js';
import type { SaveFile } from './format.js';
import { plainValues, typedText } from './typed.js';

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '@',
  ignoreDeclaration: true,
  ignorePiTags: true,
  parseTagValue: false,
  // Without it, `&#233;` stays as it is written.
  htmlEntities: true,
  maxNestedTags: LIMITS.nesting,
  jPath: false,
  // The library refuses or renames elements such as `constructor`. No name has a space, so one sets them apart.
  transformTagName: (name) => (name in Object.prototype || name === 'prototype' ? `${name} ` : name),
  // A path must not depend on whether the player has finished one level or two.
  isArray: (_name, _place, _isLeaf, isAttribute) => !isAttribute,
});

/** The library builds a text a character at a time, at some 30 bytes each. */
function checkStretches(text: string): void {
  for (let from = 0; text.length - from > LIMITS.lineBytes; ) {
    const next = text.lastIndexOf('<', from + LIMITS.lineBytes) + 1;
    if (next <= from)
      throw new SaveTooLarge(`it has a tag or a text over the limit of ${describeBytes(LIMITS.lineBytes)}`);
    from = next;
  }
}

const DECLARATION = /<!(--|\[CDATA\[|DOCTYPE|ELEMENT|ATTLIST|NOTATION)?/g;
const ENDS: Record<string, string> = { '--': '-->', '[CDATA[': ']]>' };

/** The library's validator passes over any `<!`. Its parser then takes a broken one for an element that holds the rest. */
function hasSoundDeclarations(text: string): boolean {
  const declaration = new RegExp(DECLARATION);
  for (let found = declaration.exec(text); found; found = declaration.exec(text)) {
    const [, kind] = found;
    const end = kind === undefined ? -1 : text.indexOf(ENDS[kind] ?? '', declaration.lastIndex);
    if (end < 0) return false;
    declaration.lastIndex = end;
  }
  return true;
}

/** Every element but the root is in a list. Attributes are `@name`, and the text beside them is `#text`. @throws SaveDamage */
export function parse(file: SaveFile): Json {
  const text = file.text();
  // Without a DOCTYPE, it can only be text, which a player may have typed.
  if (text.includes('<!DOCTYPE') && text.includes('<!ENTITY'))
    throw new SaveDamage('it declares XML entities, which are never expanded');
  checkMarks(text, '<=');
  checkStretches(text);
  if (XMLValidator.validate(text) !== true || !hasSoundDeclarations(text))
    throw new SaveDamage('it is not well-formed XML, or is cut short');
  let parsed: Record<string, Json[]>;
  try {
    parsed = parser.parse(text);
  } catch (error) {
    if (/nested/.test(messageOf(error))) checkDepth(Number.POSITIVE_INFINITY);
    throw new SaveDamage('it has XML that is not read');
  }
  const [root, ...more] = Object.entries(parsed).flatMap(([name, each]) =>
    [each].flat().map((one) => ({ [name]: one })),
  );
  if (!root || more.length > 0) throw new SaveDamage('it does not have exactly one root element');
  return plainValues(root, { text: typedText, key: (name) => name.trimEnd() }, 0);
}
