import { useState } from 'preact/hooks';
import type { Sighting } from '../../model/generated/audit.js';
import type { ScreenView } from '../../screens/inspect.js';
import { CAUSES } from '../../screens/results.js';
import { Badge, Name } from '../ui/text.js';
import type { Tone } from '../ui/tones.js';
import { type Editing, takeScreen } from './actions.js';
import { refusalOf, upload } from './call.js';
import { WorkButton } from './inputs.js';
import { boxStyle, Canvas } from './pictures.js';
import type { Moment, RecordingInfo } from './protocol.js';
import { Scrubber } from './scrubber.js';
import { finishedPart } from './unfinished.js';
import { type Asked, useAnswer } from './use-answer.js';

/** Any other verdict is a doubt. */
const VERDICTS: Partial<Record<ScreenView['verdict'], [words: string, tone: Tone]>> = {
  agrees: ['showing', 'good'],
  differs: ['not showing', 'muted'],
};
const CONFIRMED = { words: 'by its words', picture: 'by its picture', both: 'by words and picture' };
const TAKES = [
  ['win', 'Win'],
  ['loss', 'Loss'],
  ['progress', 'Counter'],
] as const;

function Boxes({ view: { screen, verdict, region, lines } }: { view: ScreenView }) {
  if (verdict === 'differs') return null;
  // A name beside the box would cover a counter's value, and one above it needs room.
  const isAtTop = region[1] < 0.06;
  return (
    <>
      <div class={`found ${verdict}${isAtTop ? ' at-top' : ''}`} style={boxStyle(region)}>
        <Name>{screen}</Name>
      </div>
      {lines.map((line, n) => (
        <div key={n} class="found line" style={boxStyle(line.region)} />
      ))}
    </>
  );
}

function InFrame({ inspected: { answer = [], refusal, isCurrent } }: { inspected: Asked<'inspect'> }) {
  if (answer.length === 0 && !refusal) return null;
  return (
    <ul class="in-frame" aria-label="In this frame" aria-busy={!isCurrent}>
      {refusal && <li class="muted">{refusal.message}</li>}
      {answer.map(({ screen, verdict, confirmedBy, likeness, moved, reading, lines, rungs }) => {
        const [words, tone] = VERDICTS[verdict] ?? ['in doubt', 'warn'];
        const read = [reading, ...lines.map((line) => line.reading)].filter(Boolean).join(' / ');
        const isUp = verdict === 'agrees';
        const notes = [
          isUp && confirmedBy && CONFIRMED[confirmedBy],
          isUp && moved && 'moved',
          `likeness ${likeness.toFixed(2)}`,
        ];
        return (
          <li key={screen} class="row">
            <strong>
              <Name>{screen}</Name>
            </strong>
            <Badge tone={tone}>{words}</Badge>
            {read && <q>{read}</q>}
            <span class="muted">{notes.filter(Boolean).join(', ')}</span>
            {verdict !== 'agrees' && verdict !== 'differs' && <span>{CAUSES[verdict]}</span>}
            {rungs
              .filter(({ status }) => status !== 'unmet')
              .map(({ name, status }) => (
                <Badge key={name} tone={status === 'met' ? 'accent' : 'warn'}>
                  {status === 'met' ? 'meets' : 'may meet'} <Name>{name}</Name>
                </Badge>
              ))}
          </li>
        );
      })}
    </ul>
  );
}

interface StageProps {
  editing: Editing;
  recordings: readonly RecordingInfo[];
  sightings: readonly Sighting[];
  goTo(moment: Moment): void;
  onOpened(recording: RecordingInfo): void;
}

/** The recording at one frame, with what the screens so far find in it. */
export function RecordingStage({ editing, recordings, sightings, goTo, onOpened }: StageProps) {
  const { moment, draft, tell } = editing;
  const recording = moment && recordings.find(({ id }) => id === moment.recording);
  const [opening, setOpening] = useState<string | null>(null);
  const frame = useAnswer('frame', moment);
  const rules = finishedPart(draft.rules);
  const inspected = useAnswer('inspect', moment && rules && { ...moment, rules }, { restMs: 150 });

  async function open(files: File[]): Promise<void> {
    for (const file of files) {
      setOpening(file.name);
      await upload(file).then(onOpened, (error: unknown) => tell(refusalOf(error)));
    }
    setOpening(null);
  }

  function onDrop(event: DragEvent): void {
    event.preventDefault();
    open([...(event.dataTransfer?.files ?? [])]);
  }

  const opener = (
    <label class={recording ? 'button' : 'button primary'} aria-busy={opening !== null}>
      {opening === null ? 'Open a recording' : <Name>{`Opening ${opening}`}</Name>}
      <input
        type="file"
        class="for-readers"
        multiple
        onChange={({ currentTarget }) => {
          open([...(currentTarget.files ?? [])]);
          currentTarget.value = '';
        }}
      />
    </label>
  );
  return (
    <section class="card stage" aria-label="Recording" onDragOver={(event) => event.preventDefault()} onDrop={onDrop}>
      {moment && recording ? (
        <>
          <div class="bar">
            <div class="tabs grows">
              {recordings.map(({ id, name }) => (
                <button
                  key={id}
                  type="button"
                  aria-pressed={id === recording.id}
                  onClick={() => goTo({ recording: id, at: 0 })}
                >
                  <Name>{name}</Name>
                </button>
              ))}
            </div>
            {opener}
          </div>
          <div class="screen">
            {frame.answer && (
              <Canvas picture={frame.answer} alt="The recording at this time">
                {inspected.isCurrent && inspected.answer?.map((view) => <Boxes key={view.screen} view={view} />)}
              </Canvas>
            )}
            {(frame.refusal || frame.answer === null) && (
              <p>{frame.refusal?.message ?? 'The recording has no frame at this time.'}</p>
            )}
          </div>
          <Scrubber
            key={recording.id}
            recording={recording}
            at={moment.at}
            frame={frame.isCurrent ? frame.answer : undefined}
            budgetMs={draft.rules.budgetSeconds * 1000}
            sightings={sightings}
            goTo={goTo}
          />
          <div class="bar takes">
            <span class="muted">Take this frame as a</span>
            {TAKES.map(([result, words]) => (
              <WorkButton key={result} onWork={() => takeScreen(editing, result)}>
                <i class={`dot ${result}`} />
                <span class="for-readers">Take as a</span> {words}
              </WorkButton>
            ))}
          </div>
          <InFrame inspected={inspected} />
        </>
      ) : (
        <div class="welcome">
          <h2>Start from a recording of the game</h2>
          <p class="muted">Drop one here that shows a win, and a loss if you have one. It stays on this machine.</p>
          {opener}
        </div>
      )}
    </section>
  );
}
