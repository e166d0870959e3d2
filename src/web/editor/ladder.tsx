import type { Rung as GradedRung } from '../../model/generated/sheet.js';
import { rounded } from '../../model/wording.js';
import { Badge, Name } from '../ui/text.js';
import { type Editing, fillRung, readInto, takeRung } from './actions.js';
import {
  isDrawn,
  type LineKind,
  lineKind,
  type Rung,
  screenOf,
  setLadder,
  setLineKind,
  sharePoints,
  targetOf,
} from './edits.js';
import { IconButton, NumberField, nameFault, Segments, SelectField, TextField, WorkButton } from './inputs.js';
import { describeTest } from './number-edits.js';
import { NumberTest } from './number-test.js';
import { Crop } from './pictures.js';

const LINE_KINDS = [
  [undefined, 'Nothing'],
  ['text', 'Words'],
  ['like', 'Picture'],
  ['number', 'Number'],
] as const;
const STATUSES = {
  earned: ['earned', 'good'],
  blocked: ['blocked', 'warn'],
  missing: ['not met', 'muted'],
  'had-at-start': ['had', 'muted'],
} as const;

function describe({ screen, reads, repeats }: Rung): string {
  if (reads?.number) return `${screen}, ${describeTest(reads.number)}`;
  if (reads) return `${screen}, ${reads.text === undefined ? 'as pictured' : `"${reads.text}"`}`;
  return repeats ? `${screen}, once more` : `${screen}, whatever it reads`;
}

function RungFields({
  editing,
  n,
  rung,
  onMove,
}: {
  editing: Editing;
  n: number;
  rung: Rung;
  onMove(to: number): void;
}) {
  const { draft, moment, setFocus } = editing;
  const { rules } = draft;
  const { name, points, screen, reads, repeats = false } = rung;
  const isCounter = screenOf(rules, screen)?.result === 'progress';
  const screens = new Set([
    ...Object.keys(rules.screens).filter((each) => screenOf(rules, each)?.result !== 'loss'),
    screen,
  ]);
  const set = (fields: Partial<Rung>) =>
    draft.changeRules(({ ladder }) => Object.assign(ladder[n] ?? {}, fields), `${Object.keys(fields)} of rung ${n}`);

  function chooseKind(kind: LineKind | undefined): void {
    const next = structuredClone(rules);
    setLineKind(next, next.ladder[n] as Rung, kind);
    set({ reads: next.ladder[n]?.reads });
    const target = targetOf(next, { rung: n });
    if (target && !isDrawn(target.holder.region)) setFocus({ rung: n });
    else if (target) readInto(editing, { rung: n }, target.like, target.holder.region);
  }

  return (
    <div class="details">
      <div class="fields">
        <TextField
          label="Name"
          value={name}
          faultOf={nameFault(rules.ladder.map((each) => each.name))}
          when="leaving"
          onValue={(text) => set({ name: text })}
        />
        <NumberField label="Points" value={points} least={0} onValue={(value) => set({ points: value })} />
        <SelectField
          label="Screen"
          value={screen}
          options={[...screens].map((each) => [each, each])}
          onValue={(value) => set({ screen: value })}
        />
      </div>
      <Segments
        label="Reads"
        value={lineKind(rung)}
        options={LINE_KINDS.slice(isCounter ? 1 : 0)}
        onValue={chooseKind}
      />
      {reads?.text !== undefined && (
        <TextField label="Its line says" value={reads.text} onValue={(text) => set({ reads: { ...reads, text } })} />
      )}
      {reads?.number && <NumberTest test={reads.number} onTest={(number) => set({ reads: { ...reads, number } })} />}
      {(!isCounter || repeats) && (
        <label class="row">
          <input type="checkbox" checked={repeats} onChange={() => set({ repeats: !repeats || undefined })} />
          The same win again
        </label>
      )}
      <div class="row">
        {reads && (
          <>
            <button type="button" class="small" onClick={() => setFocus({ rung: n })}>
              Draw its region
            </button>
            <WorkButton class="small" disabled={!moment} onWork={() => fillRung(editing, n)}>
              Use this frame
            </WorkButton>
          </>
        )}
        <span class="grows" />
        <IconButton icon="up" label="Move earlier" disabled={n === 0} onClick={() => onMove(n - 1)} />
        <IconButton
          icon="down"
          label="Move later"
          disabled={n === rules.ladder.length - 1}
          onClick={() => onMove(n + 1)}
        />
      </div>
    </div>
  );
}

interface LadderProps {
  editing: Editing;
  /** What the recording earns. */
  graded: readonly GradedRung[];
  open: number | undefined;
  setOpen(rung: number | undefined): void;
}

export function Ladder({ editing, graded, open, setOpen }: LadderProps) {
  const { rules, changeRules } = editing.draft;
  const total = rounded(
    rules.ladder.reduce((sum, { points }) => sum + points, 0),
    6,
  );
  const canPay = Object.values(rules.screens).some(({ result }) => result !== 'loss');

  function move(from: number, to: number): void {
    changeRules(({ ladder }) => ladder.splice(to, 0, ...ladder.splice(from, 1)));
    setOpen(to);
  }

  function remove(n: number): void {
    changeRules((own) => setLadder(own, own.ladder.toSpliced(n, 1)));
    setOpen(undefined);
  }

  return (
    <section class="card panel" aria-label="Ladder">
      <div class="bar">
        <h2 class="grows">Ladder</h2>
        {rules.ladder.length > 0 && total !== '100' && (
          <>
            <Badge tone="warn">{total} of 100 points</Badge>
            <button type="button" class="small" onClick={() => changeRules(sharePoints)}>
              Share evenly
            </button>
          </>
        )}
        <WorkButton
          class="small"
          disabled={!canPay}
          onWork={() => takeRung(editing).then(() => setOpen(rules.ladder.length))}
        >
          Add a rung
        </WorkButton>
      </div>
      {rules.ladder.length === 0 && (
        <p class="muted">
          Rungs are paid in order, and share 100 points. A win or a counter gets its first rung when you take it.
        </p>
      )}
      <ol>
        {rules.ladder.map((rung, n) => {
          const { status } = graded.find(({ name }) => name === rung.name) ?? {};
          return (
            <li key={n} class={n === open ? 'item open' : 'item'} aria-label={`Rung ${n + 1}`}>
              <div class="head">
                <button
                  type="button"
                  class="summary"
                  aria-expanded={n === open}
                  onClick={() => setOpen(n === open ? undefined : n)}
                >
                  <span class="place">{n + 1}</span>
                  <span class="grows">
                    <strong>
                      <Name>{rung.name}</Name>
                    </strong>
                    <small class="muted">
                      <Name>{describe(rung)}</Name>
                    </small>
                  </span>
                  {rung.reads?.like && <Crop like={rung.reads.like} region={rung.reads.region} />}
                  {status && <Badge tone={STATUSES[status][1]}>{STATUSES[status][0]}</Badge>}
                  <span class="points">{rounded(rung.points)}</span>
                </button>
                <IconButton icon="remove" label={`Remove the rung ${rung.name}`} onClick={() => remove(n)} />
              </div>
              {n === open && <RungFields editing={editing} n={n} rung={rung} onMove={(to) => move(n, to)} />}
            </li>
          );
        })}
      </ol>
    </section>
  );
}
