import { useEffect, useState } from 'preact/hooks';
import type { VideoRules } from '../../model/rubric.js';
import type { Editing } from './actions.js';
import { Advice } from './advice.js';
import { type Focus, targetOf } from './edits.js';
import { Header } from './header.js';
import { Ladder } from './ladder.js';
import type { Moment, Opened, RecordingInfo, Refusal } from './protocol.js';
import { RecordingStage } from './recording-stage.js';
import { RegionStage } from './region-stage.js';
import { Results } from './results.js';
import { Screens } from './screens.js';
import { Settings } from './settings.js';
import { finishedPart } from './unfinished.js';
import { type Asked, useAnswer } from './use-answer.js';
import { type Draft, useDraft } from './use-draft.js';

/** More of a recording than this is scanned only when the author asks. */
const QUICK_SCAN_MS = 600_000;

function useGrade(recording: RecordingInfo | undefined, rules: VideoRules | null) {
  const wanted = recording && rules ? { recording: recording.id, rules } : null;
  // The scan that the author last started, or `stopped` once they have stopped one.
  const [chosen, setChosen] = useState<typeof wanted | 'stopped'>(null);
  const isQuick = !recording || !rules || Math.min(recording.lengthMs, rules.budgetSeconds * 1000) <= QUICK_SCAN_MS;
  const started = chosen !== 'stopped' && chosen?.recording === recording?.id ? chosen : null;
  const scanned = isQuick && chosen !== 'stopped' ? wanted : started;
  const asked = useAnswer('grade', scanned, { restMs: 400, abandons: true });
  const graded: Asked<'grade'> = asked.given?.recording === recording?.id ? asked : { isCurrent: false };
  const isBehind = JSON.stringify(scanned) !== JSON.stringify(wanted);
  return {
    graded,
    onScan: isBehind ? () => setChosen(wanted) : undefined,
    onStop: scanned && !graded.isCurrent ? () => setChosen('stopped') : undefined,
  };
}

function useUndoKeys({ undo, redo }: Draft): void {
  useEffect(() => {
    function onKey(event: KeyboardEvent): void {
      // A field of text has its own undo.
      const isTyping = event.target instanceof HTMLInputElement && event.target.type === 'text';
      if (isTyping || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== 'z') return;
      event.preventDefault();
      (event.shiftKey ? redo : undo)();
    }
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [undo, redo]);
}

export function Editor({ opened }: { opened: Opened }) {
  const draft = useDraft(opened);
  const [recordings, setRecordings] = useState(opened.recordings);
  const [moment, setMoment] = useState<Moment | null>(recordings[0] ? { recording: recordings[0].id, at: 0 } : null);
  // The screen or rung whose fields are open, and whether the stage shows its region.
  const [{ chosen, isDrawing }, setChoice] = useState<{ chosen?: Focus; isDrawing?: boolean }>({});
  const [told, setTold] = useState<{ refusal: Refusal; about: string }>();
  useUndoKeys(draft);

  const focus = (isDrawing && chosen) || null;
  const target = focus && targetOf(draft.rules, focus);
  const recording = recordings.find(({ id }) => id === moment?.recording);
  const rules = finishedPart(draft.rules);
  const { graded, onScan, onStop } = useGrade(recording, rules);
  // A refusal stays up until the author goes on.
  const about = JSON.stringify([draft.rules, moment, focus]);
  const setFocus = (next: Focus | null) =>
    setChoice((now) => ({ chosen: next ?? now.chosen, isDrawing: next !== null }));
  const editing: Editing = { draft, moment, focus, setFocus, tell: (refusal) => setTold({ refusal, about }) };

  function show(next: Moment): void {
    setMoment(next);
    setFocus(null);
  }

  function onOpened(added: RecordingInfo): void {
    setRecordings((all) => [...all, added]);
    show({ recording: added.id, at: 0 });
  }

  return (
    <>
      <Header editing={editing} opened={opened}>
        {told?.about === about && <Advice refusal={told.refusal} tone="warn" role="alert" />}
      </Header>
      <div class="workbench">
        <div>
          {focus && target ? (
            <RegionStage key={JSON.stringify(focus)} editing={editing} focus={focus} target={target} />
          ) : (
            <RecordingStage
              editing={editing}
              recordings={recordings}
              sightings={graded.answer?.sightings ?? []}
              goTo={setMoment}
              onOpened={onOpened}
            />
          )}
          {recording && rules && (
            <Results
              recording={recording}
              budgetSeconds={rules.budgetSeconds}
              graded={graded}
              onScan={onScan}
              onStop={onStop}
              seek={(at) => show({ recording: recording.id, at })}
            />
          )}
        </div>
        <div>
          <Screens editing={editing} open={chosen && 'screen' in chosen ? chosen.screen : undefined} />
          <Ladder
            editing={editing}
            graded={(graded.isCurrent && !onScan && graded.answer?.ladder) || []}
            open={chosen && 'rung' in chosen ? chosen.rung : undefined}
            setOpen={(rung) => setChoice(rung === undefined ? {} : { chosen: { rung } })}
          />
          <Settings draft={draft} />
        </div>
      </div>
    </>
  );
}
