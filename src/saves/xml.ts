import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { messageOf } from '../model/errors.js';
import type { Json } from '../model/json.js';
import { LIMITS } from '../model/limits.js';
import { checkDepth, checkMarks, checkStretches, Damage } from './damage.js';
import { withTypes } from './typed.js';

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
  // A path must not depend on whether the player has finished one level or two.
  isArray: (_name, place, _isLeaf, isAttribute) => !isAttribute && typeof place !== 'string' && place.getDepth() > 0,
});

/** Every element but the root is in a list. Attributes are `@name`, and the text beside them is `#text`. @throws Damage */
export function parseXml(text: string): Json {
  if (text.includes('<!ENTITY')) throw new Damage('it declares XML entities, which are never expanded');
  checkMarks(text, '<=');
  checkStretches(text, '<', 'a tag or a text');
  const valid = XMLValidator.validate(text);
  if (valid !== true) throw new Damage('it is not well-formed XML, or is cut short');
  let parsed: Json;
  try {
    parsed = parser.parse(text);
  } catch (error) {
    if (/nested/.test(messageOf(error))) checkDepth(Number.POSITIVE_INFINITY);
    throw new Damage('it has XML that is not read, such as an element named `__proto__`');
  }
  return withTypes(parsed);
}
