import { RE2JS } from 're2js';
import type { Json } from '../../model/json.js';
import { SaveDamage, valueCounter } from '../damage.js';
import type { SaveFile } from './format.js';
import { lineAt } from './scanner.js';
import { typedText } from './typed.js';

/** The text is a stranger's, so the engine is one whose time is linear. @throws for a pattern that it does not take. */
export function compilePattern(pattern: string): { matcher: RE2JS['matcher']; groups: [string, number][] } {
  const compiled = RE2JS.compile(pattern);
  return { matcher: (line) => compiled.matcher(line), groups: Object.entries(compiled.namedGroups()) };
}

/** A rubric that is only being tried has not had its pattern checked. */
function patternOf({ pattern = '' }: SaveFile): ReturnType<typeof compilePattern> {
  try {
    return compilePattern(pattern);
  } catch {
    throw new SaveDamage('its "pattern" cannot be used');
  }
}

/** A record for each line in which the pattern is found, with a field for each named group that took part. @throws SaveDamage */
export function parse(file: SaveFile): Json {
  const { matcher, groups } = patternOf(file);
  const count = valueCounter();
  const records: Json[] = [];
  const whole = file.text();
  for (const { 0: line, index: at } of whole.matchAll(/[^\r\n]+/g)) {
    count();
    const match = matcher(line);
    if (!match.find()) continue;
    const fields = groups.flatMap(([name, index]) => {
      count();
      const text = match.group(index);
      return text === null ? [] : [[name, typedText(text)]];
    });
    // What a player types, such as a name, may look like a field and come before the game's own.
    if (match.find() && match.group() !== '')
      throw new SaveDamage(`line ${lineAt(whole, at)} has the pattern twice, so it is not clear which is meant`);
    records.push(Object.fromEntries(fields));
  }
  return records;
}
