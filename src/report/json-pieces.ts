import { jsonText } from './text.js';

/** JSON indented by two, in pieces: what lies `depth` levels down is one piece. No piece can end a script element. */
export function* jsonPieces(value: unknown, depth: number, margin = '\n'): Generator<string> {
  const members = depth > 0 && typeof value === 'object' ? Object.entries(value ?? {}) : [];
  const present = members.filter(([, member]) => member !== undefined);
  if (present.length === 0)
    return yield jsonText(value, 2).trimEnd().replaceAll('<', '\\u003c').replaceAll('\n', margin);
  const isList = Array.isArray(value);
  for (const [at, [key, member]] of present.entries()) {
    yield `${at > 0 ? ',' : isList ? '[' : '{'}${margin}  ${isList ? '' : `${[...jsonPieces(key, 0)]}: `}`;
    yield* jsonPieces(member, depth - 1, `${margin}  `);
  }
  yield margin + (isList ? ']' : '}');
}
