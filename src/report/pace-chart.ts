import type { PaceTable } from '../model/generated/report.js';
import { type LineChartProps, MOST_SERIES } from '../web/ui/charts.js';
import type { Labels } from './labels.js';

export function paceChart({ paces, agents, outOf }: PaceTable, labels: Labels): LineChartProps {
  // The rest are only counted.
  const series = agents.map((each, at) => ({ label: at < MOST_SERIES ? labels.agent(each) : '', values: each.scores }));
  return { label: 'Score at each pace', axis: 'Pace', steps: paces, series, outOf };
}
