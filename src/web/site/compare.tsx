import { count, plainText, rounded } from '../../model/wording.js';
import { Meter } from '../ui/charts.js';
import { Field } from '../ui/controls.js';
import { Table, type TableColumn } from '../ui/table.js';
import { Name, Notice, Stats } from '../ui/text.js';

interface ComparedRun {
  id: string;
  label: string;
  standing: string;
  href: string;
  score: number | null;
  /** Out of 100, in the order of the comparison's games. */
  games: (number | null)[];
}

export interface Comparison {
  outOf: number;
  games: { name: string; href: string; anchor: string }[];
  runs: ComparedRun[];
}

export type Side = 'a' | 'b';

interface CompareProps extends Comparison {
  /** The runs' ids. The default is the first two. */
  chosen?: Partial<Record<Side, string | null>>;
  onChoose?(chosen: Record<Side, string>): void;
}

const SIDES = ['a', 'b'] as const;
const signed = (value: number) => `${value > 0 ? '+' : ''}${rounded(value, 1)}`;

/** Two runs, game by game. */
export function Compare({ outOf, games, runs, chosen = {}, onChoose }: CompareProps) {
  const a = runs.find(({ id }) => id === chosen.a) ?? runs[0];
  const b = runs.find(({ id }) => id === chosen.b) ?? runs.find((run) => run !== a);
  if (!a || !b) return <Notice>There is only one run at this rubric and pace.</Notice>;
  const pair = { a, b };
  const rows = games.map((game, at) => {
    const scores = { a: a.games[at] ?? null, b: b.games[at] ?? null };
    return { ...game, ...scores, lead: scores.a === null || scores.b === null ? null : scores.a - scores.b };
  });
  const gamesWith = (sign: number) =>
    count(rows.filter(({ lead }) => lead !== null && Math.sign(lead) === sign).length, 'game');

  const picker = (side: Side) => (
    <Field key={side} label={`Agent ${side.toUpperCase()}`}>
      <select
        value={pair[side].id}
        disabled={!onChoose}
        onChange={({ currentTarget }) => onChoose?.({ a: a.id, b: b.id, [side]: currentTarget.value })}
      >
        {runs.map(({ id, label, standing }) => (
          <option key={id} value={id}>{`${plainText(label)} · ${standing}`}</option>
        ))}
      </select>
    </Field>
  );
  const total = (side: Side) => ({
    label: `Score of ${side.toUpperCase()}`,
    value: pair[side].score === null ? 'None' : `${pair[side].score} of ${outOf}`,
    note: (
      <a href={pair[side].href}>
        <Name>{pair[side].label}</Name>
      </a>
    ),
  });
  const column = (side: Side): TableColumn<(typeof rows)[number]> => ({
    name: side.toUpperCase(),
    kind: 'numeric',
    always: true,
    of: ({ [side]: score, anchor }) =>
      score === null ? null : (
        <span class={`score side-${side}`}>
          <Meter value={score} outOf={100} />
          <a href={`${pair[side].href}#${anchor}`}>{rounded(score, 1)}</a>
        </span>
      ),
  });
  const gameLink = ({ name, href }: (typeof rows)[number]) => (
    <a href={href}>
      <Name>{name}</Name>
    </a>
  );
  return (
    <>
      <div class="columns">{SIDES.map(picker)}</div>
      <Stats
        stats={[
          ...SIDES.map(total),
          { label: 'A leads in', value: gamesWith(1) },
          { label: 'B leads in', value: gamesWith(-1), note: `Level in ${gamesWith(0)}` },
        ]}
      />
      <Table
        label="Game by game"
        rows={rows}
        columns={[
          { name: 'Game', kind: 'names', of: gameLink },
          ...SIDES.map(column),
          { name: 'A less B', kind: 'numeric', always: true, of: ({ lead }) => lead && signed(lead) },
        ]}
        fitted
      />
    </>
  );
}
