import { clockTime, exactTime, rounded } from '../../model/wording.js';
import { Table } from '../ui/table.js';
import { Badge, Name } from '../ui/text.js';
import { Advice } from './advice.js';
import type { RecordingInfo } from './protocol.js';
import { SEEN_AS, timeOf } from './sightings.js';
import type { Asked } from './use-answer.js';

interface ResultsProps {
  recording: RecordingInfo;
  budgetSeconds: number;
  graded: Asked<'grade'>;
  /** Starts a scan, where the recording is too long to be scanned at every change, or one was stopped. */
  onScan?(): void;
  /** Ends the scan that is under way. */
  onStop?(): void;
  seek(at: number): void;
}

/** Everywhere that the screens match in the recording, and what it would earn. */
export function Results({
  recording,
  budgetSeconds,
  graded: { answer, refusal, isCurrent },
  onScan,
  onStop,
  seek,
}: ResultsProps) {
  // The last matches stay up during a scan, to seek by. A score under other rules would mislead.
  const current = isCurrent && !onScan ? answer : undefined;
  const score = current?.score ?? null;
  return (
    <section class="card results" aria-label="Matches" aria-busy={onStop !== undefined}>
      <div class="bar">
        <h2 class="grows">
          Matches in <Name>{recording.name}</Name>
        </h2>
        {onScan && (
          <button type="button" onClick={onScan}>
            {answer ? 'Scan again' : 'Scan the recording'}
          </button>
        )}
        <span class="row" role="status">
          {onStop && <span class="muted">Scanning…</span>}
          {current && current.verdict !== 'verified' && <Badge tone="warn">{current.verdict}</Badge>}
          {score !== null && <strong class="score">{rounded(score * 100)} of 100 points</strong>}
        </span>
        {onStop && (
          <button type="button" class="small" onClick={onStop}>
            Stop the scan
          </button>
        )}
      </div>
      {refusal && <Advice refusal={refusal} tone="warn" />}
      {answer?.problems.map((problem, n) => (
        <Advice key={n} refusal={problem} tone="warn" />
      ))}
      {recording.lengthMs > budgetSeconds * 1000 && (
        <p class="muted">The budget ends at {clockTime(budgetSeconds)}, and nothing after it is scanned.</p>
      )}
      {answer?.sightings?.length === 0 && <p class="muted">No screen shows in this recording.</p>}
      <Table
        label="Where the screens match"
        rows={answer?.sightings ?? []}
        columns={[
          {
            name: 'Time',
            of: (each) => (
              <button type="button" class="link time" onClick={() => seek(timeOf(each))}>
                {exactTime(timeOf(each))}
              </button>
            ),
          },
          { name: 'Screen', of: ({ screen }) => <Name>{screen}</Name> },
          { name: 'Seen as', of: ({ kind }) => <Badge tone={SEEN_AS[kind][1]}>{SEEN_AS[kind][0]}</Badge> },
          {
            name: 'Reading',
            of: ({ frames }) => frames[0]?.regions.flatMap(({ reading }) => reading || []).join(' / ') || null,
          },
          { name: 'Paid', always: true, of: ({ rung }) => rung },
          { name: 'Why not', kind: 'prose', of: ({ cause }) => cause },
        ]}
      />
    </section>
  );
}
