import { around, inSpans, linkTo, type Placed, type PlacedInput } from '../../model/position.js';
import { exactTime, millisecondsText, plainText } from '../../model/wording.js';
import { make } from './dom.js';
import { followInputs, nameAction } from './input-state.js';
import { digestAt } from './sources.js';
import type { ViewerData } from './view.js';

function frameFacts(view: ViewerData, position: number): [string, Node | string][] {
  const { compared, axis } = view;
  if (axis.unit !== 'tick') return [];
  const [recorded, replayed] = [digestAt(view, 'recorded', position), digestAt(view, 'replayed', position)];
  const pictured = view.tracks.find(({ name }) => name === 'recorded');
  const differs = inSpans(compared?.different ?? [], position);
  const verdict = differs
    ? make('b', 'bad', 'Differs from the replay')
    : inSpans(compared?.same ?? [], position)
      ? make('b', 'good', 'Matches the replay')
      : 'Not compared by digest';
  const rows: [string, Node | string][] = [
    // A video is other evidence than the digests, and may be false where they are true.
    [pictured?.lossy ? 'Digest' : 'Frame', verdict],
    ['Recorded', recorded && make('code', differs ? 'bad' : '', `${recorded}…`)],
    ['Replayed', replayed && make('code', '', `${replayed}…`)],
    ['', recorded && !pictured ? make('span', 'muted', 'The evidence holds digests, not pictures.') : ''],
    ['', recorded && pictured?.lossy ? make('span', 'muted', 'These are of the log, not of the video.') : ''],
    ['Game time', axis.perSecond === null ? '' : exactTime((position * 1000) / axis.perSecond)],
  ];
  return rows.filter(([, value]) => value);
}

/** The panel beside the frames. Gives the function that fills it for a position. */
export function makeLog(
  panel: HTMLElement,
  view: ViewerData,
  inputs: readonly PlacedInput[],
): (position: number) => void {
  const { axis, decisions, actionNames } = view;
  const stateAt = followInputs(inputs);
  const holdsControls = inputs.some(({ action }) => /^(down|press) /.test(action));
  const ticked = axis.unit === 'tick';

  /** The entries that led to this frame, then those still to come. Each links to the first frame that it shows in. */
  function logSection<T extends Placed>(
    title: string,
    all: readonly T[],
    position: number,
    reach: number,
    text: (entry: T) => string,
  ): Node[] {
    const entries = around(all, position, reach, Math.ceil(reach / 2));
    const latest = entries.findLast(({ at }) => at < position);
    const rows = entries.map((entry) => {
      const words = text(entry);
      const link = make('a', '', make('i', '', ticked ? `${entry.at}` : exactTime(entry.at)), make('span', '', words));
      link.href = linkTo(axis, Math.min(axis.last, entry.at + 1));
      link.title = plainText(words);
      return make('li', entry.at >= position ? 'coming' : entry === latest ? 'latest' : '', link);
    });
    return rows.length === 0 ? [] : [make('section', '', make('h3', '', title), make('ol', 'log', ...rows))];
  }

  return (position) => {
    const facts = frameFacts(view, position);
    const { held, pointer } = stateAt(position);
    const keys = [...held].slice(0, 12).flatMap((key) => [make('kbd', '', key), ' ']);
    if (holdsControls) facts.push(['Held', held.size > 0 ? make('span', '', ...keys) : 'nothing']);
    if (pointer) facts.push(['Pointer', `${pointer.x}, ${pointer.y}`]);
    const terms = facts.flatMap(([term, value]) => [make('dt', '', term), make('dd', '', value)]);
    panel.replaceChildren(
      ...(terms.length > 0 ? [make('dl', '', ...terms)] : []),
      ...logSection('Inputs', inputs, position, decisions.length > 0 ? 5 : 10, ({ action }) =>
        nameAction(action, actionNames),
      ),
      ...logSection('Decisions', decisions, position, 3, ({ reply, milliseconds }) =>
        milliseconds === null ? reply : `${millisecondsText(milliseconds)} ${reply}`,
      ),
    );
  };
}
