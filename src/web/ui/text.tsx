import { type ComponentChildren, Fragment } from 'preact';
import type { Verdict } from '../../model/problems.js';
import { plainText } from '../../model/wording.js';
import { type Tone, VERDICT_TONES } from './tones.js';

/** A stranger's words. Their controls are shown, and their direction does not spread to what is around them. */
export function Name({ children }: { children: string }) {
  return <bdi>{plainText(children)}</bdi>;
}

export function Badge({ tone = 'muted', children }: { tone?: Tone | 'accent'; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function VerdictBadge({ verdict }: { verdict: Verdict }) {
  return <Badge tone={VERDICT_TONES[verdict]}>{verdict}</Badge>;
}

interface NoticeProps {
  tone?: Tone | 'accent';
  title?: string;
  /** For one that appears while the page is open, so that a screen reader says it. */
  role?: 'alert' | 'status';
  children: ComponentChildren;
}

export function Notice({ tone = 'muted', title, role, children }: NoticeProps) {
  return (
    <div class={`notice ${tone}`} role={role}>
      {title && <strong>{title}</strong>}
      <div>{children}</div>
    </div>
  );
}

/** Labels and their values. One with no value is left out. */
export function Facts({ rows }: { rows: readonly (readonly [label: string, value: ComponentChildren])[] }) {
  const filled = rows.filter(([, value]) => value || value === 0);
  return (
    <dl class="card padded facts">
      {filled.map(([label, value], at) => (
        <Fragment key={at}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

export interface Stat {
  label: string;
  value: ComponentChildren;
  note?: ComponentChildren;
}

/** A few headline figures. */
export function Stats({ stats }: { stats: readonly (Stat | false | null)[] }) {
  return (
    <dl class="stats">
      {stats.map(
        (stat) =>
          stat && (
            <div key={stat.label} class="card">
              <dt>{stat.label}</dt>
              <dd class="figure">{stat.value}</dd>
              {stat.note && <dd class="muted">{stat.note}</dd>}
            </div>
          ),
      )}
    </dl>
  );
}

/** What the words on a page mean. */
export function Terms({ terms }: { terms: readonly (readonly [term: string, meaning: string])[] }) {
  if (terms.length === 0) return null;
  return (
    <dl class="terms">
      {terms.map(([term, meaning]) => (
        <div key={term}>
          <dt>{term}</dt>
          <dd>{meaning}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A command to copy. One click selects it all. */
export function Command({ id, children }: { id?: string; children: string }) {
  return (
    <pre class="command" id={id}>
      {children}
    </pre>
  );
}

/** One of tickproof's messages, which put commands in backticks. */
export function Message({ children }: { children: string }) {
  const parts = plainText(children).split(/`(tickproof [^`]*)`/);
  return <>{parts.map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part))}</>;
}
