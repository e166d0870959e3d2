import { XMLParser, XMLValidator } from 'fast-xml-parser';
import type { Json } from '../model/json.js';
import { Damage } from './damage.js';

export function parseXml(text: string): Json {
  if (/<!ENTITY/i.test(text)) throw new Damage('it declares XML entities, which are never expanded');
  if (XMLValidator.validate(text) !== true) throw new Damage('it is not well-formed XML');
  return new XMLParser({ ignoreAttributes: false, attributeNamePrefix: '@' }).parse(text);
}
