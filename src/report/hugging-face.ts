import { stringify } from 'yaml';
import { UsageError, type Wording } from '../model/errors.js';
import type { Board, Report } from '../model/generated/report.js';
import { firstFew, plainText } from '../model/wording.js';
import { intervalText } from './figures.js';

/** Where the results belong. The Hub shows them only under ids that the benchmark has, so none is guessed. */
export interface HubTask {
  /** For `hf`: the benchmark's dataset on Hugging Face. */
  dataset?: string;
  /** For `hf`: the id of a task in that dataset's `eval.yaml`. */
  task?: string;
}

/** Scores under different rules cannot be results of one task. */
function checkOneSuite(boards: readonly Board[]): void {
  const suiteOf = ({ rubric, pace, mode }: Board) =>
    [rubric?.name, rubric?.version, pace, mode].filter(Boolean).join(' ');
  const suites = new Map(boards.map((board) => [`${board.rubric?.digest} ${suiteOf(board)}`, suiteOf(board)]));
  if (suites.size <= 1) return;
  const hint = 'Make a file for each task, from the sheets of its rubric, pace and mode.';
  throw new UsageError(`These sheets are of more than one task: ${firstFew([...suites.values()])}.`, { hint });
}

/** An entry for each run with a score, for a model's `.eval_results/`. The format has no interval, so the notes do. */
export function reportHuggingFace({ boards }: Report, { dataset, task }: HubTask): string {
  if (!dataset || !task) {
    const hint: Wording = (option) =>
      `Give the benchmark's id as ${option('dataset')}, and one from its eval.yaml as ${option('task')}.`;
    throw new UsageError('Hugging Face results belong to a dataset and a task.', { hint });
  }
  const scored = boards.filter(({ runs }) => runs.some(({ score }) => score !== null));
  checkOneSuite(scored);
  const entries = scored.flatMap(({ rubric, pace, mode, class: kind, outOf, runs }) =>
    runs.flatMap(({ agent, score, interval, evidence }) => {
      if (score === null || !rubric) return [];
      const range = interval && `95% interval ${intervalText(interval)}`;
      const notes = [
        `Agent ${agent}`,
        kind,
        `out of ${outOf}`,
        range,
        pace,
        mode,
        `rubric ${rubric.digest}`,
        `evidence ${evidence}`,
      ];
      return [
        {
          dataset: { id: plainText(dataset), task_id: plainText(task) },
          value: score,
          notes: plainText(notes.filter(Boolean).join('; ')),
        },
      ];
    }),
  );
  return stringify(entries, { lineWidth: 0, defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN' });
}
