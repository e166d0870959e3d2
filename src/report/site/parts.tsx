// What several of the site's pages show.
import type { Board } from '../../model/generated/report.js';
import { rounded } from '../../model/wording.js';
import { Meter } from '../../web/ui/charts.js';
import { Field } from '../../web/ui/controls.js';
import { Table, type TableColumn } from '../../web/ui/table.js';
import { Badge } from '../../web/ui/text.js';
import { costOrRequests, intervalText } from '../figures.js';
import { type Contest, type Entry, type Game, labelOf, scoreIn } from './outline.js';
import { runPaths } from './paths.js';

const STANDINGS = {
  official: ['official', 'good'],
  provisional: ['provisional', 'warn'],
  human: ['human baseline', 'accent'],
  simulated: ['built-in baseline', 'muted'],
} as const satisfies Record<Board['class'], unknown>;

export const standingName = (kind: Board['class']) => STANDINGS[kind][0];

export function Standing({ of }: { of: Board['class'] }) {
  return <Badge tone={STANDINGS[of][1]}>{standingName(of)}</Badge>;
}

export const contestName = ({ rubricLabel, paceLabel }: Contest) => `${rubricLabel}, ${paceLabel}`;

export function ContestLink({ contest, root }: { contest: Contest; root: string }) {
  return <a href={root + contest.paths.ranking}>{contestName(contest)}</a>;
}

export function RunLink({ entry, root }: { entry: Entry; root: string }) {
  return <a href={root + runPaths(entry.run).page}>{labelOf(entry)}</a>;
}

export function GameLink({ game, root }: { game: Game; root: string }) {
  return (
    <>
      <a href={root + game.path}>{game.game}</a> {game.heldOut && <Badge>held out</Badge>}
    </>
  );
}

/** It narrows the page's sortable tables, and so is hidden until a script can do that. */
export function Search({ label }: { label: string }) {
  return (
    <search hidden>
      <Field label={label}>
        <input type="search" placeholder="Search" />
      </Field>
      <small class="muted" role="status" />
    </search>
  );
}

/** A score beside its bar. */
export function Score({ value, outOf, href }: { value: number; outOf: number; href?: string }) {
  const text = rounded(value, 2);
  return (
    <span class="score">
      <Meter value={value} outOf={outOf} />
      {href ? <a href={href}>{text}</a> : <b>{text}</b>}
    </span>
  );
}

/** The columns that tables of runs share. */
export function runColumns(root: string) {
  return {
    rank: { name: 'Rank', kind: 'numeric', of: ({ run }) => run.rank },
    agent: { name: 'Agent', kind: 'names', of: (entry) => <RunLink entry={entry} root={root} /> },
    standing: { name: 'Standing', minor: true, of: ({ board }) => <Standing of={board.class} /> },
    score: {
      name: 'Score',
      kind: 'numeric',
      always: true,
      of: ({ run: { id, score, interval }, board }) =>
        score === null ? null : (
          <span class="score">
            <Meter value={score} outOf={board.outOf} interval={interval} />
            <a href={root + runPaths({ id }).page}>{score}</a>
          </span>
        ),
    },
    interval: { name: '95% interval', kind: 'numeric', minor: true, of: ({ run }) => intervalText(run.interval) },
    cost: {
      name: 'Cost',
      kind: 'numeric',
      minor: true,
      of: ({ run }) => run.cost && costOrRequests(run.cost),
      order: ({ run }) => run.cost && (run.cost.amount ?? Number.NaN),
    },
  } satisfies Record<string, TableColumn<Entry>>;
}

interface MatrixProps {
  label: string;
  entries: readonly Entry[];
  /** The columns before the scores. */
  lead: readonly TableColumn<Entry>[];
  root: string;
}

function scoreColumn(field: 'games' | 'tags', name: string): Omit<TableColumn<Entry>, 'name'> {
  const score = ({ run }: Entry) => scoreIn(run[field], name);
  const text = (value: number | null) => (value === null ? null : rounded(value, 1));
  return { kind: 'numeric', always: true, heat: score, of: (entry) => text(score(entry)) };
}

export function GameMatrix({ label, entries, lead, root, games }: MatrixProps & { games: readonly Game[] }) {
  const columns = games.map(({ game, path }) => ({
    name: <a href={root + path}>{game}</a>,
    ...scoreColumn('games', game),
  }));
  return <Table label={label} rows={entries} columns={[...lead, ...columns]} sortable />;
}

export function TagMatrix({ label, entries, lead }: Omit<MatrixProps, 'root'>) {
  const tags = [...new Set(entries.flatMap(({ run }) => Object.keys(run.tags)))].sort();
  const columns = tags.map((name) => ({ name, ...scoreColumn('tags', name) }));
  return tags.length === 0 ? null : <Table label={label} rows={entries} columns={[...lead, ...columns]} sortable />;
}
