import { useEffect, useState } from 'preact/hooks';
import { Field } from '../ui/controls.js';
import { CopyButton } from '../ui/copy-button.js';
import { Command, Name } from '../ui/text.js';
import { HISTORY_DELAY_MS } from './address.js';
import { type Decision, firstDecision, type ReviewCall, reviewCommand } from './review-command.js';

interface Answers {
  /** A label among the choices. */
  choice?: string;
  reason: string;
  /** The files of earlier reviews that are left standing. */
  kept: string[];
}

/** The first is what the terminal prints, so that a command copied in haste settles nothing. */
function choicesOf(call: ReviewCall): Map<string, Decision> {
  const lead = call.corrects ? 'Correct it: it' : 'It';
  const choices = new Map<string, Decision>();
  if (call.isOpen) choices.set('Choose a decision', firstDecision(call));
  choices.set('Reject it', 'reject');
  for (const rung of call.rungs)
    choices.set(`${lead} earned ${rung === 'none' ? 'no rung' : `up to ${rung}`}`, { rung });
  if (call.canTakeBack) choices.set('Let the automatic verdict stand', 'take-back');
  return choices;
}

/** The form and its command are drawn from the same answers, which the history keeps for a return to the page. */
export function ReviewForm({ call }: { call: ReviewCall }) {
  const [answers, setAnswers] = useState<Answers>(history.state?.review ?? { reason: '', kept: [] });
  useEffect(() => {
    const keep = () => history.replaceState({ review: answers }, '');
    const timer = setTimeout(keep, HISTORY_DELAY_MS);
    // A link to a frame starts a new entry.
    addEventListener('hashchange', keep);
    return () => {
      clearTimeout(timer);
      removeEventListener('hashchange', keep);
    };
  }, [answers]);
  const answer = (change: Partial<Answers>) => setAnswers({ ...answers, ...change });
  const { reason, kept } = answers;
  const choices = choicesOf(call);
  const labels = [...choices.keys()];
  const choice = labels.find((label) => label === answers.choice) ?? labels[0] ?? '';
  const earlier = call.earlier.filter(({ file }) => !kept.includes(file));
  const command = reviewCommand({ ...call, earlier }, choices.get(choice), reason.trim());
  const toggled = (file: string) => (kept.includes(file) ? kept.filter((each) => each !== file) : [...kept, file]);
  return (
    <div class="card padded review">
      <Field label="Decision">
        <select
          id="decision"
          autocomplete="off"
          value={choice}
          onChange={({ currentTarget }) => answer({ choice: currentTarget.value })}
        >
          {labels.map((label) => (
            <option key={label} value={label}>
              {label}
            </option>
          ))}
        </select>
      </Field>
      <Field label="Reason, which the sheet will show">
        <input
          id="reason"
          autocomplete="off"
          maxLength={2000}
          value={reason}
          onInput={({ currentTarget }) => answer({ reason: currentTarget.value })}
        />
      </Field>
      {call.earlier.map(({ file, summary }) => (
        <label key={file} class="replaces">
          <input
            type="checkbox"
            autocomplete="off"
            checked={!kept.includes(file)}
            onChange={() => answer({ kept: toggled(file) })}
          />{' '}
          Replace <Name>{summary}</Name>
        </label>
      ))}
      <div class="to-run">
        <Command id="command">{command}</Command>
        <CopyButton text={() => command}>Copy</CopyButton>
      </div>
    </div>
  );
}
