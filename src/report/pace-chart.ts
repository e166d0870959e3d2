import type { PaceTable } from '../model/generated/report.js';
import type { LineChartProps } from '../web/ui/charts.js';
import type { Labels } from './labels.js';

export function paceChart({ paces, agents, outOf }: PaceTable, labels: Labels): LineChartProps {
  const series = agents.map((each) => ({ label: labels.agent(each), values: each.scores }));
  return { label: 'Score at each pace', axis: 'Pace', steps: paces, series, outOf };
}
