import { count } from '../../model/wording.js';
import { Section } from '../../web/ui/layout.js';
import { Table, type TableColumn } from '../../web/ui/table.js';
import { type Entry, pagesOf } from './outline.js';
import { runColumns } from './parts.js';
import { runPaths } from './paths.js';

/** On the page of a league's attempt: the mean that it is part of, and the way to the others. */
export function Attempts({ root, entry }: { root: string; entry: Entry }) {
  const { mean, board, run } = entry;
  if (!mean?.entrant) return null;
  const rows = pagesOf({ ...entry, run: mean });
  const { score, cost } = runColumns(root);
  const columns: TableColumn<Entry>[] = [
    {
      name: 'Attempt',
      kind: 'names',
      of: (each) => {
        const name = `Attempt ${each.run.entrant?.attempt}`;
        return each.run === run ? `${name} (this one)` : <a href={root + runPaths(each.run).page}>{name}</a>;
      },
    },
    score,
    cost,
    { name: 'Why it counts as 0', of: (each) => each.run.incomplete },
  ];
  const ranked = mean.rank === null ? '' : `, which ranks ${mean.rank}`;
  const scored = mean.score === null ? 'has no score' : `has a mean of ${mean.score} of ${board.outOf}${ranked}`;
  const about =
    `Over ${count(rows.length, 'attempt')}, this agent ${scored}. ` +
    `${mean.entrant.name} has made ${count(mean.entrant.attempts, 'attempt')} under all names.`;
  return (
    <Section title="Attempts" id="attempts" about={about}>
      {rows.length > 1 && <Table label="Attempts" rows={rows} columns={columns} fitted />}
    </Section>
  );
}
