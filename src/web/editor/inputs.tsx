import type { ComponentChildren } from 'preact';
import { useEffect, useId, useState } from 'preact/hooks';
import { Field } from '../ui/controls.js';

interface TextProps {
  label: string;
  value: string;
  hint?: ComponentChildren;
  /** What is wrong with a text, which then stays in the field and out of the rubric. */
  faultOf?(text: string): string | false;
  /** `leaving` waits until the field is left, for a name that other things refer to. */
  when?: 'typing' | 'leaving';
  inputMode?: 'decimal';
  onValue(text: string): void;
}

export function TextField({ label, value, hint, faultOf, when = 'typing', inputMode, onValue }: TextProps) {
  const [typed, setTyped] = useState<string | null>(null);
  const fault = (typed !== null && typed !== value && faultOf?.(typed)) || null;
  const offer = (text: string) => text !== value && !faultOf?.(text) && onValue(text);
  const [isFocused, setFocused] = useState(false);
  // What was typed stays as it is, such as "1.", until the field is left.
  useEffect(() => void (isFocused || setTyped(null)), [isFocused]);
  return (
    <Field label={label} hint={hint} error={fault}>
      <input
        value={typed ?? value}
        maxLength={300}
        inputMode={inputMode}
        spellcheck={false}
        aria-invalid={fault !== null}
        onFocus={() => setFocused(true)}
        onBlur={() => setFocused(false)}
        onInput={({ currentTarget }) => {
          setTyped(currentTarget.value);
          if (when === 'typing') offer(currentTarget.value);
        }}
        onChange={({ currentTarget }) => when === 'leaving' && offer(currentTarget.value)}
      />
    </Field>
  );
}

/** Refuses an empty name, or one of these. */
export const nameFault = (taken: readonly string[]) => (text: string) =>
  text.trim() === '' ? 'Give it a name.' : taken.includes(text) && 'That name is taken.';

/** A decimal, or a time such as 1:30 in seconds. */
function numberIn(text: string): number {
  if (!/^\s*(-?\d*\.?\d+|\d+(:[0-5]\d){1,2}(\.\d+)?)\s*$/.test(text)) return Number.NaN;
  return text.split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
}

interface NumberProps extends Pick<TextProps, 'label' | 'hint'> {
  value: number;
  least?: number;
  onValue(value: number): void;
}

export function NumberField({ value, least = Number.NEGATIVE_INFINITY, onValue, ...rest }: NumberProps) {
  const faultOf = (text: string) =>
    Number.isNaN(numberIn(text)) ? 'Give a number.' : numberIn(text) < least && `Give ${least} or more.`;
  return (
    <TextField
      {...rest}
      value={`${value}`}
      inputMode="decimal"
      faultOf={faultOf}
      onValue={(text) => onValue(numberIn(text))}
    />
  );
}

export function NumbersField({
  label,
  value,
  onValue,
}: {
  label: string;
  value: number[];
  onValue(value: number[]): void;
}) {
  const numbersIn = (text: string) =>
    text
      .split(/[,\s]+/)
      .filter(Boolean)
      .map(numberIn);
  function faultOf(text: string) {
    // 1,250 could be one number or two.
    const numbers = /,\d/.test(text) ? [] : numbersIn(text);
    return (numbers.length === 0 || numbers.some(Number.isNaN)) && 'Give numbers, as in 5, 10, 1250.';
  }
  return (
    <TextField label={label} value={value.join(', ')} faultOf={faultOf} onValue={(text) => onValue(numbersIn(text))} />
  );
}

interface ChoiceProps<Value> {
  label: string;
  value: Value;
  options: readonly (readonly [value: Value, words: string])[];
  onValue(value: Value): void;
}

export function Segments<Value>({ label, value, options, onValue }: ChoiceProps<Value>) {
  const group = useId();
  return (
    <fieldset class="segments">
      <legend>{label}</legend>
      <div>
        {options.map(([each, words]) => (
          <label key={words}>
            <input type="radio" name={group} checked={each === value} onChange={() => onValue(each)} />
            {words}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

export function SelectField<Value extends string>({ label, value, options, onValue }: ChoiceProps<Value>) {
  return (
    <Field label={label}>
      <select value={value} onChange={({ currentTarget }) => onValue(currentTarget.value as Value)}>
        {options.map(([each, words]) => (
          <option key={each} value={each}>
            {words}
          </option>
        ))}
      </select>
    </Field>
  );
}

const ICONS = {
  back: 'M10 3L5 8l5 5',
  forward: 'M6 3l5 5-5 5',
  up: 'M3 10l5-5 5 5',
  down: 'M3 6l5 5 5-5',
  play: 'M5 3v10l8-5z',
  pause: 'M5.5 3v10M10.5 3v10',
  remove: 'M4 4l8 8M12 4l-8 8',
  undo: 'M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 010 7H7',
  redo: 'M10 3l3 3-3 3M13 6H6.5a3.5 3.5 0 000 7H9',
};

interface IconProps {
  icon: keyof typeof ICONS;
  label: string;
  disabled?: boolean;
  onClick(): void;
}

export function IconButton({ icon, label, disabled, onClick }: IconProps) {
  return (
    <button type="button" class="icon" aria-label={label} title={label} disabled={disabled} onClick={onClick}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
    </button>
  );
}

/** A button whose work takes a moment, and is not started twice. */
export function WorkButton({
  onWork,
  disabled,
  children,
  ...rest
}: {
  onWork(): Promise<unknown>;
  disabled?: boolean;
  class?: string;
  children: ComponentChildren;
}) {
  const [isBusy, setBusy] = useState(false);
  function start(): void {
    if (isBusy) return;
    setBusy(true);
    onWork().finally(() => setBusy(false));
  }
  return (
    <button type="button" {...rest} disabled={disabled} aria-busy={isBusy} onClick={start}>
      {children}
    </button>
  );
}
