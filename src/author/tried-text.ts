import type { OptionNamer } from '../model/errors.js';
import type { Sighting } from '../model/generated/audit.js';
import type { Json } from '../model/json.js';
import { clip, count, exactTime, rounded } from '../model/wording.js';
import { type Block, list, section, table } from '../report/document/blocks.js';
import { type TerminalStyle, toTerminal } from '../report/document/terminal.js';
import { rungTable } from '../report/sheet-details.js';
import type { ListedFile, SaveListing } from '../saves/list-values.js';
import { VERDICT_TONES } from '../web/ui/tones.js';
import type { TriedRubric } from './try-rubric.js';

const LONGEST_VALUE = 80;
const MOST_DAMAGED = 20;

const prose = (text: string): Block => ({ kind: 'text', text });
const valueText = (value: Json | undefined) =>
  value === undefined ? null : clip(JSON.stringify(value), LONGEST_VALUE);

function screenBlocks(screens: string[], sightings: Sighting[]): Block[] {
  const rows = table(sightings, [
    { name: 'Time', of: ({ seconds, frames }) => exactTime((frames[0]?.seconds ?? seconds) * 1000) },
    { name: 'Screen', of: ({ screen }) => screen },
    { name: 'Seen as', of: ({ kind }) => kind },
    { name: 'Likeness', numeric: true, of: ({ frames }) => frames[0]?.likeness.toFixed(2) },
    {
      name: 'Reading',
      of: ({ frames }) => frames[0]?.regions.flatMap(({ reading }) => reading || []).join(' / ') || null,
    },
    { name: 'Paid', always: true, of: ({ rung }) => rung },
    { name: 'Cause', of: ({ cause }) => cause },
  ]);
  const unseen = screens.filter((name) => !sightings.some(({ screen }) => screen === name));
  return section('Screens', [...rows, ...(unseen.length > 0 ? [prose(`Never seen: ${unseen.join(', ')}.`)] : [])]);
}

function fileBlocks({ name, kind, values, found }: ListedFile): Block[] {
  const rows = table(values, [
    { name: 'Path', of: ({ path }) => path },
    { name: 'Value', of: ({ value }) => valueText(value) },
    { name: 'At the start', of: ({ atStart }) => valueText(atStart) },
  ]);
  const listed = values.length < found ? `${values.length} of ` : '';
  return section(`${name}, as "${kind}": ${listed}${count(found, 'value')}`, rows);
}

function saveBlocks({ files, unread }: SaveListing, option: OptionNamer): Block[] {
  const damaged = files.flatMap(({ name, damage }) => (damage ? `${name}: ${damage}.` : []));
  const found = files.reduce((sum, file) => sum + file.found, 0);
  const left = files.reduce((sum, { values }) => sum - values.length, found);
  const narrow = `Narrow the list with ${option('containing')} or ${option('under')}, or raise ${option('mostValues')}.`;
  const others = unread.count - unread.names.length;
  return [
    ...files.flatMap(fileBlocks),
    ...(left > 0 ? [prose(`Left out: ${count(left, 'value')}. ${narrow}`)] : []),
    ...(found === 0 && files.length > damaged.length ? [prose('No value was found.')] : []),
    ...section('Files that cannot be read', list(damaged.slice(0, MOST_DAMAGED))),
    ...section('Files that no glob names', list([...unread.names, ...(others > 0 ? [`and ${others} more`] : [])])),
  ];
}

/** What `tryRubric` found, for a terminal. */
export function triedText(tried: TriedRubric, style: TerminalStyle, option: OptionNamer): string {
  const { game, frozen, refusal, verdict, score, problems, ladder, screens, sightings, save } = tried;
  const points = score === null ? 'no score' : `${rounded(score * 100)} of 100 points`;
  const outcome = verdict === 'verified' ? points : `${points}, ${verdict}`;
  const blocks: Block[] = [
    { kind: 'lead', text: `${game}: ${outcome}`, tone: refusal ? 'warn' : VERDICT_TONES[verdict] },
    prose(`Nothing was sealed.${frozen ? '' : ' The rubric is not frozen as it stands.'}`),
    ...section('It cannot be frozen yet', refusal ? [prose(`${refusal.message} ${refusal.hint ?? ''}`.trim())] : []),
    ...section('Problems', list(problems.map(({ code, message }) => `${code}: ${message}`))),
    ...section('Ladder', rungTable(ladder)),
    ...(screens && sightings ? screenBlocks(screens, sightings) : []),
    ...(save ? saveBlocks(save, option) : []),
  ];
  return toTerminal(blocks, style);
}
