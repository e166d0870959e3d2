// The charts under a ranking. Each is of official runs where there are any, since it has no room to tell them apart.
import type { ComponentChildren } from 'preact';
import { groupBy } from '../../model/collections.js';
import { count } from '../../model/wording.js';
import { LineChart, ScatterChart } from '../../web/ui/charts.js';
import { Table } from '../../web/ui/table.js';
import { gapText } from '../figures.js';
import { paceChart } from '../pace-chart.js';
import { HELD_OUT_MEANING } from '../terms.js';
import type { Place } from './frame.js';
import { type Contest, type Entry, labelOf, scoredIn } from './outline.js';
import { runColumns, Score, standingName } from './parts.js';
import { pacesPath } from './paths.js';

interface Chart {
  id: string;
  title: string;
  about: ComponentChildren;
  chart: ComponentChildren;
}

const MOST_GAPS = 10;

function acrossPaces({ site, root }: Place, { rubric }: Contest): Chart[] {
  const table = site.suites.get(rubric?.digest)?.paces[0];
  if (!rubric || !table) return [];
  const about = (
    <>
      The mean of each agent's {standingName(table.class)} scores. With ticks the game waits for the agent, and with a
      clock it moves that many ticks a second. <a href={root + pacesPath(rubric)}>Every agent at every pace</a>
    </>
  );
  return [{ id: 'paces', title: 'Across paces', about, chart: <LineChart {...paceChart(table, site.labels)} /> }];
}

function againstCost(all: readonly Entry[], outOf: number, most: number): Chart[] {
  const entries = all.slice(0, most);
  const priced = entries.filter(({ run }) => run.cost?.amount && !run.cost.floor);
  const byCurrency = [...groupBy(priced, ({ run }) => run.cost?.currency).values()];
  const [shown] = byCurrency.sort((a, b) => b.length - a.length);
  if (!shown) return [];
  const currency = shown[0].run.cost?.currency ?? 'one currency';
  const points = shown.map((each) => ({ label: labelOf(each), x: each.run.cost?.amount ?? 0, y: each.run.score ?? 0 }));
  const left = entries.length - shown.length;
  const about = [
    `Each dot is one ${standingName(shown[0].board.class)} run. The line joins those that no cheaper run beats.`,
    all.length > most && `It has only the ${most} best.`,
    left > 0 && `Left out: ${count(left, 'run')} with no full price above zero in ${currency}.`,
  ];
  const title = 'Score against cost';
  const chart = <ScatterChart label={title} axis={`Cost in ${currency}, log scale`} points={points} outOf={outOf} />;
  return [{ id: 'cost', title, about: about.filter(Boolean).join(' '), chart }];
}

function heldOutGaps({ root }: Place, entries: readonly Entry[]): Chart[] {
  const paired = entries.filter(({ run }) => run.gap);
  if (paired.length === 0) return [];
  const title = 'Public and held-out games';
  const side = (name: string, field: 'public' | 'heldOut') => ({
    name,
    kind: 'numeric' as const,
    of: ({ run }: Entry) => run.gap && <Score value={run.gap[field]} outOf={100} />,
  });
  const chart = (
    <Table
      label={title}
      rows={paired.slice(0, MOST_GAPS)}
      columns={[
        runColumns(root).agent,
        side('Public', 'public'),
        side('Held out', 'heldOut'),
        { name: 'Gap', kind: 'numeric', of: ({ run }) => run.gap && gapText(run.gap) },
      ]}
      fitted
    />
  );
  const cut = paired.length > MOST_GAPS ? ` These are the first ${MOST_GAPS} of ${paired.length} runs.` : '';
  const about = `${HELD_OUT_MEANING} Each is paired with a public game like it, and scores are out of 100.${cut}`;
  return [{ id: 'gaps', title, about, chart }];
}

export function chartsOf(place: Place, contest: Contest, most: number): Chart[] {
  const official = scoredIn(contest, 'official');
  const entries = official.length > 0 ? official : scoredIn(contest, 'provisional');
  return [...acrossPaces(place, contest), ...againstCost(entries, contest.outOf, most), ...heldOutGaps(place, entries)];
}
