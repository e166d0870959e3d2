import { groupBy } from '../../model/collections.js';
import { LineChart } from '../../web/ui/charts.js';
import { PageHeading, Section } from '../../web/ui/layout.js';
import { Table, type TableColumn } from '../../web/ui/table.js';
import { Facts, Terms } from '../../web/ui/text.js';
import { dateText } from '../figures.js';
import { paceChart } from '../pace-chart.js';
import { paceTerms, runTerms } from '../terms.js';
import type { Content, Place } from './frame.js';
import { AGENT_MEANING, bestOfficial } from './list-pages.js';
import type { Entry } from './outline.js';
import { ContestLink, contestName, GameMatrix, runColumns, Standing, standingName, TagMatrix } from './parts.js';
import { runPaths } from './paths.js';

function SuiteScores({ site, root, entries }: Place & { entries: [Entry, ...Entry[]] }) {
  const [{ run, contest }] = entries;
  const suite = site.suites.get(contest.rubric?.digest);
  if (!suite || suite.games.length === 0) return null;
  const lead: TableColumn<Entry>[] = [
    {
      name: 'Pace',
      kind: 'names',
      of: (entry) => <a href={root + runPaths(entry.run).page}>{entry.contest.paceLabel}</a>,
    },
    runColumns(root).standing,
  ];
  const charts = suite.paces.flatMap((table) => {
    const agents = table.agents.filter(({ agent, key }) => agent === run.agent && key === run.key);
    if (!agents[0] || agents[0].scores.filter((score) => score !== null).length < 2) return [];
    const axis = `Pace, in ${standingName(table.class)} runs`;
    return [<LineChart key={table.class} {...paceChart({ ...table, agents }, site.labels)} axis={axis} />];
  });
  return (
    <Section title={suite.rubricLabel} about="Its scores by game and by tag, out of 100.">
      <GameMatrix label={`${suite.rubricLabel} by game`} games={suite.games} {...{ entries, lead, root }} />
      <TagMatrix label={`${suite.rubricLabel} by tag`} {...{ entries, lead }} />
      {charts}
    </Section>
  );
}

export function agentPage(place: Place, entries: [Entry, ...Entry[]]): Content {
  const { site, root } = place;
  const runs = entries.map(({ run }) => run);
  const title = site.labels.agent(entries[0].run);
  const stated = (field: 'model' | 'hardware') => [...new Set(runs.flatMap((run) => run[field] ?? []))].join('; ');
  const best = bestOfficial(entries);
  const { rank, score, interval, cost } = runColumns(root);
  const columns: TableColumn<Entry>[] = [
    {
      name: 'Run',
      kind: 'names',
      of: ({ run, contest, board }) => (
        <>
          <a href={root + runPaths(run).page}>{contestName(contest)}</a> <Standing of={board.class} />
        </>
      ),
    },
    ...[rank, score, interval, cost],
    { name: 'Verified', minor: true, of: ({ run }) => run.verifiedAt && dateText(run.verifiedAt) },
  ];
  const bestRank = best && (
    <>
      {best.run.rank} in <ContestLink contest={best.contest} root={root} />
    </>
  );
  const body = (
    <>
      <PageHeading eyebrow="Agent" title={title} about={AGENT_MEANING} />
      <Facts
        rows={[
          ['Key', entries[0].run.key ?? 'none: its runs are unsigned'],
          ['Model, as stated', stated('model')],
          ['Hardware, as stated', stated('hardware')],
          ['Best official rank', bestRank],
        ]}
      />
      <Section title="Runs">
        <Table label="Runs" rows={entries} columns={columns} fitted sortable />
        <Terms
          terms={[...paceTerms(entries.map(({ board }) => board.pace)), ...runTerms(runs, ['95% interval', 'Cost'])]}
        />
      </Section>
      {[...groupBy(entries, ({ board }) => board.rubric?.digest)].map(([digest, group]) => (
        <SuiteScores key={digest} {...place} entries={group} />
      ))}
    </>
  );
  return { title, part: 'Agents', body };
}
