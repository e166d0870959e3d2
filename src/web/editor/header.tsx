import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { RubricFile } from '../../model/rubric.js';
import { Badge, Name, Notice } from '../ui/text.js';
import type { Editing } from './actions.js';
import { Advice } from './advice.js';
import { refusalOf } from './call.js';
import { filmedGames, withWorkOf } from './edits.js';
import { IconButton, WorkButton } from './inputs.js';
import type { Opened, Refusal } from './protocol.js';
import { nextStepIn } from './unfinished.js';
import { useAnswer } from './use-answer.js';

const STATES = {
  new: ['New', 'muted'],
  saving: ['Saving…', 'muted'],
  draft: ['Draft saved', 'accent'],
  unfrozen: ['Not frozen', 'muted'],
  frozen: ['Frozen', 'good'],
} as const;

/** The outcome of pressing Freeze, and the rubric that it was about. */
interface Attempt {
  rubric: RubricFile;
  refusal?: Refusal;
  kept?: string;
}

/** One line that always says where the work stands: the next step, what freezing would refuse, or that it is done. */
function Standing({ editing, file, attempt }: { editing: Editing; file: string; attempt: Attempt | undefined }) {
  const { draft, moment, focus, setFocus } = editing;
  const { rubric, game, state } = draft;
  const step = nextStepIn(rubric, game);
  const { answer, refusal: failure, isCurrent } = useAnswer('check', step ? null : { rubric }, { restMs: 600 });
  const refusal = isCurrent ? (answer?.refusal ?? failure) : undefined;
  if (attempt?.refusal) return <Advice refusal={attempt.refusal} title="It cannot be frozen yet" role="alert" />;
  if (step) {
    const isElsewhere = step.focus && JSON.stringify(step.focus) !== JSON.stringify(focus);
    return (
      <Notice tone="accent" title="Next">
        <Name>{moment || step.focus ? step.words : 'Open a recording of the game.'}</Name>{' '}
        {isElsewhere && (
          <button type="button" class="link" onClick={() => setFocus(step.focus ?? null)}>
            Go there
          </button>
        )}
      </Notice>
    );
  }
  if (refusal) return <Advice refusal={refusal} title="Freezing would refuse it" tone="warn" />;
  if (state === 'frozen') {
    return (
      <Notice tone="good" title="Frozen">
        <Name>{file}</Name> has the digest <code>{rubric.digest}</code>.{' '}
        {attempt?.kept && <Name>{`What it held before is in ${attempt.kept}.`}</Name>}
      </Notice>
    );
  }
  if (!isCurrent) return <Notice title="Checking">Trying each screen and rung on its screenshot…</Notice>;
  return (
    <Notice tone="good" title="Ready to freeze">
      Each screen and rung works on its screenshot. Try it on another play too, and on a loss.
    </Notice>
  );
}

function NewerFile({ editing: { draft }, file, newer }: { editing: Editing; file: string; newer: RubricFile }) {
  const [isSettled, setSettled] = useState(false);
  const [game] = filmedGames(newer);
  function take(work: { rubric: RubricFile; game?: string }): void {
    draft.change((now) => Object.assign(now, work));
    setSettled(true);
  }
  if (isSettled || draft.state === 'frozen') return null;
  return (
    <Notice tone="warn" title="The file is newer than this draft">
      Freezing the draft would leave out what changed in <Name>{file}</Name>, and keep a copy of it.{' '}
      <button type="button" class="link" onClick={() => take({ rubric: withWorkOf(draft.rubric, newer) })}>
        Put this draft's screens and ladders into it
      </button>
      {game !== undefined && (
        <>
          , or{' '}
          <button type="button" class="link" onClick={() => take({ rubric: newer, game })}>
            start from the file
          </button>
        </>
      )}
      .
    </Notice>
  );
}

export function Header({
  editing,
  opened,
  children,
}: {
  editing: Editing;
  opened: Opened;
  children: ComponentChildren;
}) {
  const { draft, setFocus } = editing;
  const { rubric, game, state, failure } = draft;
  const [attempt, setAttempt] = useState<Attempt>();
  const games = filmedGames(rubric);
  const [words, tone] = failure ? (['Not saved', 'bad'] as const) : STATES[state];

  async function freeze(): Promise<void> {
    const step = nextStepIn(rubric, game);
    if (step?.focus) setFocus(step.focus);
    const outcome = step
      ? { refusal: { message: step.words } }
      : await draft.freeze().catch((error: unknown) => ({ refusal: refusalOf(error) }));
    setAttempt({ rubric, ...outcome });
  }

  return (
    <>
      <div class="heading">
        <div class="row">
          <h1>
            <Name>{opened.file.replace(/.*[/\\]/, '')}</Name>
          </h1>
          <span title={state === 'draft' ? `In ${opened.draftFile}` : undefined}>
            <Badge tone={tone}>{words}</Badge>
          </span>
        </div>
        <div class="row">
          {games.length > 1 && (
            <select
              aria-label="Game to edit"
              value={game}
              onChange={({ currentTarget }) => draft.chooseGame(currentTarget.value)}
            >
              {games.map((each) => (
                <option key={each}>{each}</option>
              ))}
            </select>
          )}
          <IconButton icon="undo" label="Undo" disabled={!draft.canUndo} onClick={draft.undo} />
          <IconButton icon="redo" label="Redo" disabled={!draft.canRedo} onClick={draft.redo} />
          <WorkButton class="primary" onWork={freeze}>
            Freeze
          </WorkButton>
        </div>
      </div>
      <div class="standing" aria-live="polite">
        {failure && (
          <Advice refusal={failure} title="Your last change is not saved" role="alert">
            <button type="button" class="link" onClick={draft.save}>
              Try again
            </button>
          </Advice>
        )}
        {opened.newerFile && <NewerFile editing={editing} file={opened.file} newer={opened.newerFile} />}
        {children || (
          <Standing editing={editing} file={opened.file} attempt={attempt?.rubric === rubric ? attempt : undefined} />
        )}
      </div>
    </>
  );
}
