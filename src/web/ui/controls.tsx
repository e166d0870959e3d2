import type { ComponentChildren } from 'preact';
import { type Link, Links } from './layout.js';

interface FieldProps {
  label: string;
  hint?: ComponentChildren;
  /** What is wrong with the value. It takes the hint's place. */
  error?: string | null;
  /** One `input`, `select` or `textarea`. */
  children: ComponentChildren;
}

export function Field({ label, hint, error, children }: FieldProps) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is its child
    <label class="field">
      <span>{label}</span>
      {children}
      {error ? (
        <small class="bad" role="alert">
          {error}
        </small>
      ) : (
        hint && <small class="muted">{hint}</small>
      )}
    </label>
  );
}

/** One of a few pages. They are links, so the choice needs no script. */
export function Choice({ label, links }: { label: string; links: readonly Link[] }) {
  return (
    <nav class="choice" aria-label={label}>
      <span>{label}</span>
      <div>
        <Links links={links} />
      </div>
    </nav>
  );
}
