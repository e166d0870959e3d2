import { stringify } from 'yaml';
import type { Report } from '../model/generated/report.js';
import { plainText } from '../model/wording.js';
import { intervalText } from './figures.js';

/** An entry for each ranked run, for a model's `.eval_results/`. The format has no interval, so the notes do. */
export function reportHuggingFace({ boards }: Report, dataset?: string): string {
  const entries = boards.flatMap(({ rubric, pace, mode, class: kind, outOf, runs }) =>
    runs.flatMap(({ agent, score, interval, evidence }) => {
      if (score === null || !rubric) return [];
      const range = interval && `95% interval ${intervalText(interval)}`;
      const notes = [
        `Agent ${agent}`,
        kind,
        `out of ${outOf}`,
        range,
        `rubric ${rubric.digest}`,
        `evidence ${evidence}`,
      ];
      const task = [rubric.name, pace?.replace(':', ''), mode].filter(Boolean).join('_');
      return [
        {
          dataset: { id: plainText(dataset ?? rubric.name), task_id: plainText(task) },
          value: score,
          notes: plainText(notes.filter(Boolean).join('; ')),
        },
      ];
    }),
  );
  return stringify(entries, { lineWidth: 0, defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN' });
}
