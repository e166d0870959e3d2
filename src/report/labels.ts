import { groupBy, remembered } from '../model/collections.js';
import { hexOf } from '../model/digest.js';
import type { Board, Report, ReportRun } from '../model/generated/report.js';

export type Agent = Pick<ReportRun, 'agent' | 'key'>;

/** An agent is a name and a key. */
export const agentKey = ({ agent, key }: Agent) => JSON.stringify([agent, key]);

/** What to call things, so that no two in a report are called the same. Each says no more than it must for that. */
export interface Labels {
  rubric(rubric: Board['rubric']): string;
  agent(agent: Agent): string;
  /** Among the runs at its rubric, pace and mode. */
  run(run: ReportRun): string;
}

/** The names that belong to more than one thing. */
function ambiguous<T>(items: readonly T[], nameOf: (item: T) => string, identityOf: (item: T) => unknown): Set<string> {
  const shared = [...groupBy(items, nameOf)].filter(([, group]) => new Set(group.map(identityOf)).size > 1);
  return new Set(shared.map(([name]) => name));
}

function rubricName({ name, version, custom }: NonNullable<Board['rubric']>): string {
  return `${name} v${version}${custom ? ' (custom suite)' : ''}`;
}

/** The boards of one contest differ only in their class. */
export const contestKey = ({ rubric, pace, mode, outOf }: Board) => JSON.stringify([rubric?.digest, pace, mode, outOf]);

export function labelsOf({ boards }: Report): Labels {
  const rubrics = boards.flatMap(({ rubric }) => rubric ?? []);
  const sharedRubrics = ambiguous(rubrics, rubricName, ({ digest }) => digest);
  const placed = boards.flatMap((board) => {
    const contest = contestKey(board);
    return board.runs.map((run) => ({ run, contest }));
  });
  const byName = groupBy(placed, ({ run }) => run.agent);
  // Only for the names that are shown, which on one page of a large report are few.
  const namesakes = remembered((name: string) => {
    const own = byName.get(name) ?? [];
    const tries = [...groupBy(own, ({ run, contest }) => `${run.key} ${contest}`).values()];
    const repeated = new Set(tries.filter(({ length }) => length > 1).flatMap((group) => group.map(({ run }) => run)));
    return { isShared: new Set(own.map(({ run }) => run.key)).size > 1, repeated };
  });

  function agent({ agent: name, key }: Agent): string {
    if (!namesakes(name).isShared) return name;
    return `${name} (${key === null ? 'unsigned' : `key ${key.replace('SHA256:', '').slice(0, 10)}`})`;
  }
  return {
    agent,
    run: (run) => (namesakes(run.agent).repeated.has(run) ? `${agent(run)} (run ${run.id.slice(0, 8)})` : agent(run)),
    rubric(rubric) {
      if (!rubric) return 'No rubric';
      const name = rubricName(rubric);
      return sharedRubrics.has(name) ? `${name} (${hexOf(rubric.digest).slice(0, 12)})` : name;
    },
  };
}
