// Seeded damage: to bytes, to what they spell, and to a set of files.
import { isUtf8 } from 'node:buffer';
import fc from 'fast-check';
import { formatJson } from '../../src/model/json.js';

// biome-ignore format: values on one line, and syntax on the next
const TOKENS = [
  '0', '1', '-1', '0.5', '1e999', '1e308', '99999999999999999999', 'null', 'true', '""', '"won"', '[]', '{}', '"__proto__"', '"\\ud800"', '"\\u0000"',
  '\n', '\r', '\0', 'é', '\ufeff', '"', '\\', '(', ')', '[', '{', '<', '&a', '*a', '&#0;', '=', ':', '#', '../', 'constructor', '['.repeat(5000),
];
const VALUES = [0, -1, 0.5, 2 ** 31, 2 ** 53, 1e308, null, true, '', '1', '../x', '\0', 'x'.repeat(5000), [], [[]], {}];
const FIELDS = ['00000000', 'ffffffff', '7fffffff', 'ffffff7f', '00000001', '0000', 'ffff', '00', 'ff'];

export const anyIndex = fc.noBias(fc.nat(1 << 24));

type Edit = { kind: string; at: number; pick: number };

const among = (list, n) => list[n % list.length];
const splice = (bytes, from, to, put) => Buffer.concat([bytes.subarray(0, from), Buffer.from(put), bytes.subarray(to)]);

/** Each is given a place in the bytes and a length. */
const OF_BYTES = {
  flip: (bytes, at, size) => splice(bytes, at, at + 1, [bytes[at] ^ (1 << (size % 8))]),
  cut: (bytes, at) => bytes.subarray(0, at),
  drop: (bytes, at, size) => splice(bytes, at, at + size, ''),
  repeat: (bytes, at, size) => splice(bytes, at, at, bytes.subarray(at, at + size)),
  insert: (bytes, at, size) => splice(bytes, at, at, among(TOKENS, size)),
  zero: (bytes, at, size) => Buffer.from(bytes).fill(0, at, Math.min(bytes.length, at + size)),
  // A copy that was broken off can have its full length.
  zeroRest: (bytes, at) => Buffer.from(bytes).fill(0, at),
};

/** Every place in a JSON value, as its holder and its key. */
function placesIn(holder) {
  if (typeof holder !== 'object' || holder === null) return [];
  return Object.keys(holder).flatMap((key) => [[holder, key], ...placesIn(holder[key])]);
}

function changeTree(root, { at, pick }: Edit) {
  const places = placesIn({ root });
  const [holder, key] = among(places, at);
  const [other, otherKey] = among(places, pick >> 3);
  const set = (value) => Object.assign(holder, { [key]: value });
  const changes = [
    () => (Array.isArray(holder) ? holder.splice(Number(key), 1) : delete holder[key]),
    () => (Array.isArray(holder) ? holder.push(holder[key]) : Object.assign(holder, { extra: holder[key] })),
    () => set(structuredClone(other[otherKey])),
    () => set(typeof holder[key] === 'number' ? holder[key] + among([1, -1], pick >> 3) : [holder[key]]),
    () => set(among(VALUES, pick >> 3)),
    () => set(among(VALUES, pick >> 3)),
  ];
  among(changes, pick)();
  return places[0][0].root ?? null;
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Each gives nothing for a file that has no such structure. */
const OF_STRUCTURE = {
  /** One value of a JSON file, or of one of its lines. The file stays JSON. */
  tree(bytes, edit) {
    const whole = parsed(bytes.toString());
    if (whole) return formatJson(changeTree(whole, edit));
    const lines = bytes.toString().split('\n');
    const n = (edit.at >> 8) % lines.length;
    return parsed(lines[n]) && lines.with(n, JSON.stringify(changeTree(parsed(lines[n]), edit))).join('\n');
  },
  /** One digit, so that a log stays well formed and says something else. */
  digit(bytes, { at, pick }) {
    const digit = among([...bytes.toString('latin1').matchAll(/\d/g)], at);
    return digit && splice(bytes, digit.index, digit.index + 1, `${(Number(digit[0]) + 1 + (pick % 9)) % 10}`);
  },
  token(bytes, { at, pick }) {
    const word = among([...bytes.toString('latin1').matchAll(/"[^"\n]*"|[\w.]+|[()[\]{}<>=]/g)], at);
    return word && splice(bytes, word.index, word.index + word[0].length, among(TOKENS, pick));
  },
  line(bytes, { at, pick }) {
    const lines = bytes.toString('latin1').split(/(?<=\n)/);
    const [line] = lines.splice(at % lines.length, 1);
    for (let copy = 0; copy < pick % 3; copy++) lines.splice((pick >> 2) % (lines.length + 1), 0, line);
    return Buffer.from(lines.join(''), 'latin1');
  },
  /** A length or a count. In a zip, a PNG, an MP4 or Matroska they lie around the mark of a part. */
  field(bytes, { at, pick }) {
    const marks = /PK[^ -~]{2}|I(HDR|DAT|END)|m(oov|dat|vhd|dhd)|st(sd|sz|co|ts|ss)|elst|avc[1C]|.C\xb6u|V_|SQLite/g;
    const mark = among([...bytes.toString('latin1').matchAll(marks)], at);
    const from = mark ? Math.max(0, mark.index - 4 + ((pick >> 4) % 52)) : at % (bytes.length || 1);
    const value = Buffer.from(among(FIELDS, pick), 'hex');
    return splice(bytes, from, from + value.length, value);
  },
};

const editOf = (kinds) => fc.record({ kind: fc.noBias(fc.constantFrom(...kinds)), at: anyIndex, pick: anyIndex });

/** About half are to the bytes, and the rest to their structure. */
export const anyEdit = editOf([
  ...Object.keys(OF_BYTES),
  ...'tree tree tree digit digit token token line field'.split(' '),
]);

/** Bytes that always differ from those given. An edit that does not fit them gives way to a plainer one. */
export function edited(bytes: Buffer, edit: Edit): Buffer {
  const place = edit.at % (bytes.length || 1);
  for (const kind of [edit.kind, isUtf8(bytes) ? 'digit' : 'field', 'flip']) {
    const made = OF_BYTES[kind]?.(bytes, place, 1 + (edit.pick % 200)) ?? OF_STRUCTURE[kind]?.(bytes, edit);
    if (made && !bytes.equals(Buffer.from(made))) return Buffer.from(made);
  }
  throw new Error('The edit changed nothing.');
}

export const anyChange = fc.record({
  how: fc.noBias(fc.constantFrom(...Array(8).fill('edit'), 'remove', 'add', 'rename', 'swap')),
  file: anyIndex,
  other: anyIndex,
  edit: anyEdit,
});

/** Picks a kind of file first, so that a hundred frames do not crowd out the one ledger. */
function pickFile(members, n) {
  const kindOf = ({ name }) =>
    name
      .split('/')
      .at(-1)
      .replace(/^[\da-f]+\b/, '');
  const kind = among([...new Set(members.map(kindOf))], n);
  return among(
    members.filter((each) => kindOf(each) === kind),
    n >> 8,
  );
}

/** A copy of `{ name, data }` members with one change, and the name of the file that it was made to. */
export function changed(given, { how, file, other, edit }, mayChange = (_name) => true) {
  const members = given.map((member) => ({ ...member }));
  const open = members.filter(({ name }) => mayChange(name));
  const [one, two] = [pickFile(open, file), pickFile(open, other)];
  const { name } = one;
  if (how === 'remove') members.splice(members.indexOf(one), 1);
  else if (how === 'add') members.push({ name: `${name}.copy`, data: two.data });
  else if (how === 'rename') one.name = `x${name}`;
  else if (how === 'swap' && !one.data.equals(two.data)) [one.data, two.data] = [two.data, one.data];
  else one.data = edited(one.data, edit);
  return { members, name };
}
