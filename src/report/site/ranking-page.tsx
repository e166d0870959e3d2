import { count, rounded } from '../../model/wording.js';
import { Choice } from '../../web/ui/controls.js';
import { PageHeading, Section } from '../../web/ui/layout.js';
import { Table, type TableColumn } from '../../web/ui/table.js';
import { Badge, Notice, Terms } from '../../web/ui/text.js';
import { entrantText, gapText, p95Text } from '../figures.js';
import { CLASS_MEANINGS, paceMeaning, runTerms, type Term } from '../terms.js';
import type { Content, Place } from './frame.js';
import { type Contest, type Entry, isBaseline, scoredIn } from './outline.js';
import { contestName, RunLink, runColumns, Search, Standing } from './parts.js';
import { RANKINGS } from './paths.js';
import { chartsOf } from './ranking-charts.js';

/** The most rubrics, and the most paces, to choose from in place. The rest are a link away. */
const MOST_CHOICES = 8;
/** The most rows in each table of a ranking's page. A longer ranking has a second page, with all of them. */
export const MOST_ROWS = 200;

function Choices({ site, root, contest }: Place & { contest: Contest }) {
  const samePace = [...site.suites.values()].flatMap(
    ({ contests }) => contests.find(({ paceLabel }) => paceLabel === contest.paceLabel) ?? contests.slice(0, 1),
  );
  function links(contests: readonly Contest[], label: 'rubricLabel' | 'paceLabel') {
    const isCurrent = (each: Contest) => each[label] === contest[label];
    const shown = contests.filter((each, at) => at < MOST_CHOICES || isCurrent(each));
    return [
      ...shown.map((each) => ({ label: each[label], href: root + each.paths.ranking, current: isCurrent(each) })),
      ...(shown.length < contests.length ? [{ label: `All ${contests.length}…`, href: root + RANKINGS }] : []),
    ];
  }
  return (
    <div class="toolbar">
      <Choice label="Rubric" links={links(samePace, 'rubricLabel')} />
      <Choice label="Pace" links={links(site.suites.get(contest.rubric?.digest)?.contests ?? [], 'paceLabel')} />
      <Search label="Agent or model" />
    </div>
  );
}

function rankingColumns({ site, root }: Place, outOf: number): TableColumn<Entry>[] {
  const { rank, score, interval, cost } = runColumns(root);
  const figure = { kind: 'numeric', minor: true } as const;
  return [
    rank,
    {
      name: 'Agent',
      kind: 'names',
      of: (entry) => (
        <>
          <RunLink entry={entry} root={root} /> {isBaseline(entry) && <Standing of={entry.board.class} />}
          {site.sharing.has(entry.run.id) && <Badge tone="warn">shared inputs</Badge>}
          {entry.run.model && <small>{entry.run.model}</small>}
        </>
      ),
    },
    { ...score, name: `Score of ${outOf}` },
    interval,
    { ...figure, name: 'Weighted', of: ({ run }) => run.weightedScore && rounded(run.weightedScore, 1) },
    { ...figure, name: 'Gap', of: ({ run }) => run.gap && gapText(run.gap) },
    { ...figure, name: 'p95', of: ({ run }) => run.latency && p95Text(run.latency) },
    cost,
    { ...figure, name: 'Reviewed', of: ({ run }) => run.reviewed || null },
    { ...figure, name: 'Runs', of: ({ run }) => run.runs },
    { ...figure, name: 'Entrant', kind: 'names', of: ({ run }) => run.entrant && entrantText(run.entrant) },
  ];
}

function tablesOf(place: Place, contest: Contest) {
  const ranking = rankingColumns(place, contest.outOf);
  const { agent, standing } = runColumns(place.root);
  const baselines = (['human', 'simulated'] as const).filter((kind) => scoredIn(contest, kind).length > 0);
  const tables = [
    { id: 'official', title: 'Official ranking', about: CLASS_MEANINGS.official, rows: scoredIn(contest, 'official') },
    {
      id: 'baselines',
      title: 'Baselines',
      about: baselines.map((kind) => CLASS_MEANINGS[kind]).join(' '),
      rows: baselines.flatMap((kind) => scoredIn(contest, kind)),
    },
    {
      id: 'provisional',
      title: 'Provisional ranking',
      about: `${CLASS_MEANINGS.provisional} A run's page says what.`,
      rows: scoredIn(contest, 'provisional'),
    },
  ].map((table) => ({ ...table, columns: ranking }));
  const why: TableColumn<Entry> = { name: 'Why it has no score', kind: 'prose', of: ({ run }) => run.incomplete };
  const incomplete = {
    id: 'incomplete',
    title: 'No score',
    about: 'These runs are incomplete or rejected. That is never counted as a zero.',
    rows: contest.entries.filter(({ run }) => run.score === null),
    columns: [agent, standing, why],
  };
  return [...tables, incomplete].filter(({ rows }) => rows.length > 0);
}

function termsFor({ site }: Place, rows: readonly Entry[]): Term[] {
  const runs = rows.map(({ run }) => run).filter(({ score }) => score !== null);
  const terms = runTerms(runs, ['95% interval', 'Weighted', 'Gap', 'p95', 'Cost', 'Reviewed', 'Runs', 'Entrant']);
  if (runs.some(({ id }) => site.sharing.has(id)))
    terms.push(['Shared inputs', 'Another run has the same inputs in a game. It is a reason to look, and no proof.']);
  return terms;
}

/** One rubric at one pace. The front page is one of these. */
export function rankingPage(place: Place, contest: Contest, most = MOST_ROWS): Content {
  const { root } = place;
  const tables = tablesOf(place, contest).map((table) => ({
    ...table,
    rows: table.rows.slice(0, most),
    all: table.rows.length,
  }));
  const charts = chartsOf(place, contest, most);
  const heldOut = contest.games.filter((game) => game.heldOut).length;
  const about = [
    contest.games.length > 0 && `${count(contest.games.length, 'game')}${heldOut > 0 ? `, ${heldOut} held out` : ''}.`,
    contest.pace && paceMeaning(contest.pace),
    'Every score leads to its evidence.',
  ];
  // Each term is explained under the first table that has it.
  const explained = new Set<string>();
  const newTerms = (rows: readonly Entry[]) =>
    termsFor(place, rows).filter(([term]) => !explained.has(term) && explained.add(term));
  const body = (
    <>
      <PageHeading eyebrow="Leaderboard" title={contestName(contest)} about={about.filter(Boolean).join(' ')}>
        <a class="button" href={root + contest.paths.scores}>
          Scores by game
        </a>
        <a class="button" href={root + contest.paths.compare}>
          Compare two agents
        </a>
      </PageHeading>
      <Choices {...place} contest={contest} />
      <nav class="contents" aria-label="On this page">
        {[...tables, ...charts].map(({ id, title }) => (
          <a key={id} href={`#${id}`}>
            {title}
          </a>
        ))}
      </nav>
      {tables[0]?.id !== 'official' && <Notice>No run has an official score at this rubric and pace.</Notice>}
      {tables.map(({ id, title, about: meaning, rows, all, columns }) => (
        <Section key={id} id={id} title={title} about={meaning}>
          <Table label={title} rows={rows} columns={columns} fitted sortable />
          {all > most && (
            <p>
              These are the first {most}. <a href={`${root}${contest.paths.whole}#${id}`}>See and search all {all}</a>
            </p>
          )}
          <Terms terms={newTerms(rows)} />
        </Section>
      ))}
      <div class="columns">
        {charts.map(({ id, title, about: meaning, chart }) => (
          <Section key={id} id={id} title={title}>
            {chart}
            <p class="about small">{meaning}</p>
          </Section>
        ))}
      </div>
    </>
  );
  return { title: contestName(contest), part: 'Leaderboard', body };
}
