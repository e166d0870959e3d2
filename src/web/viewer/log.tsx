import type { ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import { type Axis, around, inSpans, linkTo, type Placed, type PlacedInput } from '../../model/position.js';
import { exactTime, millisecondsText, plainText } from '../../model/wording.js';
import { Badge, Facts } from '../ui/text.js';
import { followInputs, type InputState, nameAction } from './input-state.js';
import { digestAt } from './sources.js';
import type { ViewerData } from './view.js';

type Fact = [label: string, value: ComponentChildren];

const MOST_HELD = 12;

function frameFacts({ view, position, isDrawnWrong }: LogProps): Fact[] {
  const { compared, axis } = view;
  if (axis.unit !== 'tick') return [];
  const [recorded, replayed] = [digestAt(view, 'recorded', position), digestAt(view, 'replayed', position)];
  const pictured = view.tracks.find(({ name }) => name === 'recorded');
  const differs = inSpans(compared?.different ?? [], position);
  const isCompared = differs || (inSpans(compared?.same ?? [], position) && !isDrawnWrong);
  const verdict = (
    <Badge tone={differs ? 'bad' : 'good'}>{differs ? 'Differs from the replay' : 'Matches the replay'}</Badge>
  );
  const remark = pictured ? pictured.lossy && 'of the log, not of the video' : 'a digest, with no picture';
  const recordedDigest = (
    <>
      <code class={differs ? 'bad' : ''}>{recorded}…</code> <small class="muted">{remark}</small>
    </>
  );
  const replayedDigest = <code>{replayed}…</code>;
  return [
    // A video is other evidence than the digests, and may be false where they are true.
    [
      pictured?.lossy ? 'Digest' : 'Frame',
      isCompared ? verdict : isDrawnWrong ? 'Not confirmed here' : 'Not compared by digest',
    ],
    ['Recorded', recorded && recordedDigest],
    ['Replayed', replayed && replayedDigest],
    ['Game time', axis.perSecond !== null && exactTime((position * 1000) / axis.perSecond)],
  ];
}

function inputFacts({ held, pointer }: InputState, holdsControls: boolean): Fact[] {
  const keys = [...held].slice(0, MOST_HELD).flatMap((key) => [<kbd key={key}>{plainText(key)}</kbd>, ' ']);
  return [
    ['Held', holdsControls && (held.size > 0 ? keys : 'nothing')],
    ['Pointer', pointer && `${pointer.x}, ${pointer.y}`],
  ];
}

interface EntriesProps<Entry> {
  title: string;
  axis: Axis;
  all: readonly Entry[];
  position: number;
  /** How many earlier entries are listed. */
  reach: number;
  text(entry: Entry): string;
}

/** The entries that led to this frame, then those still to come. Each links to the first frame that it shows in. */
function Entries<Entry extends Placed>({ title, axis, all, position, reach, text }: EntriesProps<Entry>) {
  const entries = around(all, position, reach, Math.ceil(reach / 2));
  if (entries.length === 0) return null;
  const latest = entries.findLast(({ at }) => at < position);
  const rows = entries.map((entry, n) => {
    const words = plainText(text(entry));
    return (
      <li key={n} class={entry.at >= position ? 'coming' : entry === latest ? 'latest' : ''}>
        <a href={linkTo(axis, Math.min(axis.last, entry.at + 1))} title={words}>
          <i>{axis.unit === 'tick' ? entry.at : exactTime(entry.at)}</i>
          <span>{words}</span>
        </a>
      </li>
    );
  });
  return (
    <section>
      <h2>{title}</h2>
      <ol class="entries">{rows}</ol>
    </section>
  );
}

interface LogProps {
  view: ViewerData;
  inputs: readonly PlacedInput[];
  position: number;
  /** What the page drew is not what it was told to expect, so it cannot say that anything matches. */
  isDrawnWrong: boolean;
}

/** The panel beside the frames. */
export function Log(props: LogProps) {
  const { view, inputs, position } = props;
  const { axis, decisions, actionNames } = view;
  const stateAt = useMemo(() => followInputs(inputs), [inputs]);
  const holdsControls = useMemo(() => inputs.some(({ action }) => /^(down|press) /.test(action)), [inputs]);
  const facts = [...frameFacts(props), ...inputFacts(stateAt(position), holdsControls)];
  const place = { axis, position };
  return (
    <div class="log" id="log">
      {facts.some(([, value]) => value) && <Facts rows={facts} />}
      <Entries
        {...place}
        title="Inputs"
        all={inputs}
        reach={decisions.length > 0 ? 4 : 10}
        text={({ action }) => nameAction(action, actionNames)}
      />
      <Entries
        {...place}
        title="Decisions"
        all={decisions}
        reach={2}
        text={({ reply, milliseconds }) =>
          milliseconds === null ? reply : `${millisecondsText(milliseconds)} ${reply}`
        }
      />
    </div>
  );
}
