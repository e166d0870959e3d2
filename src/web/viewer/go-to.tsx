import { useRef, useState } from 'preact/hooks';
import type { Axis } from '../../model/position.js';
import { exactTime } from '../../model/wording.js';
import { readPosition } from './address.js';

interface GoToProps {
  axis: Axis;
  position: number;
  onGo(position: number): void;
}

/** Shows the position, and takes another. While it has the focus its text is the user's, even during playback. */
export function GoTo({ axis, position, onGo }: GoToProps) {
  const [draft, setDraft] = useState<string | null>(null);
  const [isWrong, setWrong] = useState(false);
  // A blur follows Enter or Escape at once, before any new state could reach its handler.
  const isEdited = useRef(false);
  const ticked = axis.unit === 'tick';
  const written = (at: number) => (ticked ? `${at}` : exactTime(at));

  /** Says whether the text is a position of this episode. */
  function submit(text: string): boolean {
    const asked = readPosition(axis, text.trim(), !ticked || text.includes(':'));
    const isRight = asked !== null && asked <= axis.last;
    setWrong(!isRight);
    if (isRight) onGo(asked);
    return isRight;
  }

  function leave(field: HTMLInputElement): void {
    isEdited.current = false;
    field.blur();
  }

  return (
    <div class="go-to">
      <label class="muted">
        {ticked ? 'Tick' : 'Time'}
        <input
          id="position"
          class={axis.unit}
          autocomplete="off"
          enterkeyhint="go"
          value={draft ?? written(position)}
          aria-invalid={isWrong}
          onFocus={({ currentTarget: field }) => {
            setDraft(field.value);
            field.select();
          }}
          onInput={({ currentTarget: field }) => {
            isEdited.current = true;
            setDraft(field.value);
            setWrong(false);
          }}
          onKeyDown={({ key, currentTarget: field }) => {
            if (key === 'Escape' || (key === 'Enter' && submit(field.value))) leave(field);
          }}
          onBlur={({ currentTarget: field }) => {
            if (isEdited.current && !submit(field.value)) return;
            isEdited.current = false;
            setDraft(null);
            setWrong(false);
          }}
        />
        of {written(axis.last)}
      </label>
      {isWrong && (
        <small class="bad" role="alert">
          {ticked ? `Give a tick from 0 to ${axis.last}.` : `Give a time as H:MM:SS, up to ${written(axis.last)}.`}
        </small>
      )}
    </div>
  );
}
