// The pages that break a ranking's scores down.
import { Compare, type Comparison } from '../../web/site/compare.js';
import { LineChart } from '../../web/ui/charts.js';
import { PageHeading, Section } from '../../web/ui/layout.js';
import { Table } from '../../web/ui/table.js';
import { Terms } from '../../web/ui/text.js';
import { paceChart } from '../pace-chart.js';
import { CLASS_MEANINGS, paceTerms } from '../terms.js';
import type { Content, Place } from './frame.js';
import { type Contest, type Suite, scoreIn } from './outline.js';
import { ContestLink, contestName, GameMatrix, runColumns, Search, standingName, TagMatrix } from './parts.js';
import { agentPath, gameAnchor, runPaths } from './paths.js';

export function scoresPage({ root }: Place, contest: Contest): Content {
  const { agent, standing } = runColumns(root);
  const lead = [agent, standing];
  const { entries, games } = contest;
  const body = (
    <>
      <PageHeading
        eyebrow={<ContestLink contest={contest} root={root} />}
        title="Scores by game"
        about="Each is out of 100, and is the mean over the game's seeds. A dash is a game with no score."
      >
        <Search label="Agent" />
      </PageHeading>
      <GameMatrix label="Scores by game" {...{ entries, lead, root, games }} />
      {games.some(({ tags }) => tags.length > 0) && (
        <Section title="Scores by tag" about="The share of the points in the games with each tag, out of 100.">
          <TagMatrix label="Scores by tag" {...{ entries, lead }} />
        </Section>
      )}
    </>
  );
  return { title: `Scores by game: ${contestName(contest)}`, part: 'Leaderboard', body };
}

export function comparePage({ root }: Place, contest: Contest): Content {
  const data: Comparison = {
    outOf: contest.outOf,
    games: contest.games.map(({ game, path }) => ({ name: game, href: root + path, anchor: gameAnchor(game) })),
    runs: contest.entries.map(({ run, board }) => ({
      id: runPaths(run).name,
      label: contest.labels.run(run),
      standing: standingName(board.class),
      href: root + runPaths(run).page,
      score: run.score,
      games: contest.games.map(({ game }) => scoreIn(run.games, game)),
    })),
  };
  const body = (
    <>
      <PageHeading
        eyebrow={<ContestLink contest={contest} root={root} />}
        title="Compare two agents"
        about="Each game is out of 100, and each score leads to its episodes."
      />
      <noscript>Choosing other agents needs JavaScript.</noscript>
      <div id="compare">
        <Compare {...data} />
      </div>
    </>
  );
  return { title: `Compare: ${contestName(contest)}`, part: 'Leaderboard', body, script: 'compare', data };
}

export function pacesPage({ site, root }: Place, { rubricLabel, paces }: Suite): Content {
  const body = (
    <>
      <PageHeading
        eyebrow={rubricLabel}
        title="Scores across paces"
        about="Where an agent has several complete runs at a pace, this is their mean."
      >
        <Search label="Agent" />
      </PageHeading>
      <Terms terms={paceTerms(paces.flatMap((table) => table.paces))} />
      {paces.map((table, at) => {
        type Row = (typeof table.agents)[number];
        const title = `Out of ${table.outOf}: ${standingName(table.class)}`;
        const scores = table.paces.map((name, step) => ({
          name,
          kind: 'numeric' as const,
          always: true,
          of: (row: Row) => row.scores[step],
          heat: (row: Row) => (100 * (row.scores[step] ?? 0)) / table.outOf,
        }));
        const link = (row: Row) => <a href={root + agentPath(row)}>{site.labels.agent(row)}</a>;
        return (
          <Section key={at} title={title} about={CLASS_MEANINGS[table.class]}>
            <LineChart {...paceChart(table, site.labels)} />
            <Table
              label={title}
              rows={table.agents}
              columns={[{ name: 'Agent', kind: 'names', of: link }, ...scores]}
              sortable
            />
          </Section>
        );
      })}
    </>
  );
  return { title: `Across paces: ${rubricLabel}`, part: 'Leaderboard', body };
}
