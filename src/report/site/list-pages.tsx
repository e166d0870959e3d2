// The pages that list all the rankings, agents or games.
import { compareText } from '../../model/cell.js';
import { PageHeading, Section } from '../../web/ui/layout.js';
import { Table } from '../../web/ui/table.js';
import { Notice, Terms } from '../../web/ui/text.js';
import { HELD_OUT_MEANING, paceTerms } from '../terms.js';
import type { Content, Place } from './frame.js';
import { type Entry, scoredIn } from './outline.js';
import { ContestLink, GameLink, Search } from './parts.js';

export function rankingsPage({ site, root }: Place): Content {
  const { contests } = site;
  const body = (
    <>
      <PageHeading
        title="All rankings"
        about="A rubric is the frozen list of games and rules. Runs are ranked together only under the same rubric, pace and mode."
      >
        <Search label="Rubric or pace" />
      </PageHeading>
      {contests.length === 0 && <Notice>There is no run yet.</Notice>}
      <Table
        label="Rankings"
        rows={contests}
        columns={[
          { name: 'Ranking', kind: 'names', of: (contest) => <ContestLink contest={contest} root={root} /> },
          { name: 'Games', kind: 'numeric', of: ({ games }) => games.length },
          { name: 'Official runs', kind: 'numeric', of: (contest) => scoredIn(contest, 'official').length },
          { name: 'All runs', kind: 'numeric', of: ({ entries }) => entries.length },
        ]}
        fitted
        sortable
      />
      <Terms terms={paceTerms(contests.map(({ pace }) => pace))} />
    </>
  );
  return { title: 'All rankings', part: 'Leaderboard', body };
}

export function bestOfficial(entries: readonly Entry[]): Entry | undefined {
  const ranked = entries.filter(({ board, run }) => board.class === 'official' && run.rank !== null);
  return ranked.sort((a, b) => (a.run.rank ?? 0) - (b.run.rank ?? 0))[0];
}

export const AGENT_MEANING =
  "An agent is a name and a signing key, so a stranger's runs under the same name are another agent's.";

export function agentsPage({ site, root }: Place): Content {
  const agents = [...site.agents()]
    .map(([path, entries]) => ({ path, entries, label: site.labels.agent(entries[0].run) }))
    .sort((a, b) => compareText(a.label.toLowerCase(), b.label.toLowerCase()));
  const body = (
    <>
      <PageHeading title="Agents" about={AGENT_MEANING}>
        <Search label="Agent" />
      </PageHeading>
      <Table
        label="Agents"
        rows={agents}
        columns={[
          { name: 'Agent', kind: 'names', of: ({ path, label }) => <a href={root + path}>{label}</a> },
          { name: 'Best official rank', kind: 'numeric', of: ({ entries }) => bestOfficial(entries)?.run.rank },
          { name: 'Runs', kind: 'numeric', of: ({ entries }) => entries.length },
        ]}
        fitted
        sortable
      />
    </>
  );
  return { title: 'Agents', part: 'Agents', body };
}

export function gamesPage({ site, root }: Place): Content {
  const suites = [...site.suites.values()].filter(({ games }) => games.length > 0);
  const anyHeldOut = suites.some(({ games }) => games.some(({ heldOut }) => heldOut));
  const body = (
    <>
      <PageHeading title="Games" about={anyHeldOut && HELD_OUT_MEANING}>
        <Search label="Game or tag" />
      </PageHeading>
      {suites.map(({ rubricLabel, games }) => (
        <Section key={rubricLabel} title={rubricLabel}>
          <Table
            label={`Games of ${rubricLabel}`}
            rows={games}
            columns={[
              { name: 'Game', kind: 'names', of: (game) => <GameLink game={game} root={root} /> },
              { name: 'Tags', kind: 'prose', of: ({ tags }) => tags.join(', ') || null },
            ]}
            fitted
            sortable
          />
        </Section>
      ))}
    </>
  );
  return { title: 'Games', part: 'Games', body };
}
