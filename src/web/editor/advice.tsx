import type { ComponentChildren } from 'preact';
import { Message, Notice } from '../ui/text.js';
import type { Refusal } from './protocol.js';

/** Advice names a rubric's fields. These are their controls on this page. */
const CONTROLS: [field: RegExp, control: string][] = [
  [/Leave out the screen's "text"/, 'Here, choose Picture under "Match by".'],
  [/a "like"/, 'Here, choose Picture under "Reads", and use each rung\'s own frame.'],
  [/"digits"/, 'Here, open the screen and press "Sample digits".'],
  [/"repeats": true/, 'Here, "repeats" is the rung\'s box "The same win again".'],
  [/a "reads"/, 'Here, that is under the rung\'s "Reads".'],
];

interface AdviceProps {
  refusal: Refusal;
  title?: string;
  tone?: 'bad' | 'warn';
  role?: 'alert';
  children?: ComponentChildren;
}

export function Advice({ refusal: { message, hint = '' }, title, tone = 'bad', role, children }: AdviceProps) {
  const controls = CONTROLS.filter(([field]) => field.test(hint)).map(([, control]) => control);
  return (
    <Notice tone={tone} title={title} role={role}>
      <Message>{`${message} ${hint}`}</Message> {controls.length > 0 && <span class="muted">{controls.join(' ')}</span>}{' '}
      {children}
    </Notice>
  );
}
