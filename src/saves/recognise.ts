import type { Reading } from './formats/format.js';

interface Signature {
  /** Matches the first bytes, read as Latin-1. */
  start: RegExp;
  name: string;
  /** What a rubric says in order to read it. Absent where nothing can. */
  reading?: Partial<Reading>;
}

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: these are the bytes that formats begin with.
const SIGNATURES: Signature[] = [
  { start: /^SQLite format 3\0/, name: 'an SQLite database', reading: { format: 'sqlite' } },
  { start: /^\xff\xfe|^([\t-~]\0){4}/, name: 'UTF-16 text', reading: { encoding: 'utf-16le' } },
  { start: /^\xfe\xff|^(\0[\t-~]){4}/, name: 'UTF-16 text', reading: { encoding: 'utf-16be' } },
  { start: /^PK\x03\x04/, name: 'a zip, so its glob must go on to a file inside it, as save.zip/level.json does' },
  { start: /^[\x01-\x20]\0\0\0[\s\S]{3}\0\x0a\0\0/, name: "Minecraft Bedrock Edition's little-endian NBT" },
  { start: /^\x0a\0\0[\x01-\x0c]\0/, name: 'NBT', reading: { format: 'nbt' } },
  { start: /^(\xef\xbb\xbf)?<\?xml /, name: 'XML', reading: { format: 'xml' } },
  { start: /^GVAS/, name: "Unreal Engine's binary save format" },
  { start: /^(GDEC|GCPF|RSRC|RSCC)/, name: "one of Godot's binary or encrypted formats" },
  { start: /^\0\x01\0\0\0\xff\xff\xff\xff/, name: ".NET's BinaryFormatter format" },
  { start: /^\xac\xed\0\x05/, name: 'a serialised Java object' },
  { start: /^\x80[\x02-\x05]/, name: 'a Python pickle' },
  { start: /^\x04\x08/, name: "Ruby's Marshal format" },
  { start: /^bplist0/, name: 'a binary property list' },
  {
    start: /^(\x28\xb5\x2f\xfd|\xfd7zXZ\0|BZh\d1AY|\x04\x22\x4d\x18|7z\xbc\xaf|\x78[\x01\x9c\xda])/,
    name: 'compressed with something other than gzip',
  },
];
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: the table ends here.

/** For a file that could not be read: what it really is, where that is not what the rubric took it for. */
export function recognise(bytes: Buffer, given: Reading): string | undefined {
  const start = bytes.toString('latin1', 0, 16);
  const found = SIGNATURES.find((each) => each.start.test(start));
  if (!found) return undefined;
  const [field, value] = Object.entries(found.reading ?? {})[0] ?? [];
  if (field === undefined) return `it is ${found.name}${found.name.includes(',') ? '' : ', which no format reads'}`;
  const isGiven = field === 'format' ? given.format === value : given.encoding !== undefined;
  return isGiven ? undefined : `it is ${found.name}, which needs "${field}": "${value}" in the rubric`;
}
