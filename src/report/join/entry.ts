import { tellingInputs } from '../../grade/activity.js';
import { digestOf, hexOf } from '../../model/digest.js';
import type { Board, ReportRun } from '../../model/generated/report.js';
import type { DisclosedReview, Sheet, SheetEpisode } from '../../model/generated/sheet.js';
import { breaksSeal } from '../../model/problems.js';
import { publicSheet } from '../public-sheet.js';
import type { ReadSheet } from '../read-sheets.js';
import { type Packed, pack, shortDigest } from './packed-digests.js';
import { classify, describeRun } from './row.js';

export type Suite = Pick<Board, 'rubric' | 'pace' | 'mode' | 'outOf' | 'games'>;

/** A review that a sheet discloses, and that the report believes. */
export interface SeenReview extends Pick<DisclosedReview, 'digest' | 'decision' | 'effect'> {
  /** The short digest of its episode's evidence. */
  episode: string;
  /** Whether its episode has lost points by its reviews, which it then also does in any run that it is joined into. */
  lowers: boolean;
}

/** An episode whose inputs can be compared. */
export type InputLog = [id: string, game: string, inputs: number, evidence: number];

/** What a report keeps of one sheet, which is a small part of it. */
export interface Entry {
  row: ReportRun;
  class: Board['class'];
  suite: Suite;
  /** Its file, or the sheet itself where it has none. */
  source: string | ReadSheet;
  madeAt: number;
  /** The agent's name with what cannot be seen taken out. */
  name: string;
  /** The key that sealed the run, or else its bundle. With none, the agent's name. */
  owner: string;
  /** Who played it, where it is an attempt in a league. */
  entrant: Sheet['entrant'];
  /** The same for each state of one owner's run, where its format has a name for it. */
  run: string | undefined;
  /** The same wherever the cells hold the same evidence, whoever wraps it. */
  content: string;
  /** The evidence of each episode. The first `cells` of them fill cells of the rubric. */
  episodes: Packed;
  cells: number;
  /** What the evidence of its episodes was before they were joined. */
  earlierSeals: Packed;
  /** Nothing is wrong with the copy that was verified. */
  isWhole: boolean;
  /** Rises as a run is played, and as more of it can be judged. */
  progress: number;
  /** What gives it precedence over other sheets, the weightiest first. Joining sets them. */
  merits: number[];
  reviews: SeenReview[];
  /** The game and inputs of each log, and in JSON an InputLog for each, whose `evidence` is a place in `episodes`. */
  inputs: Packed;
  logs: string;
}

/** Names that look the same are one name. */
function plainName(name: string): string {
  const visible = name.replace(/\p{Default_Ignorable_Code_Point}|(?!\s)\p{Cc}/gu, '').normalize('NFKC');
  const spaced = visible.replace(/[\s\u2800]+/g, ' ');
  return spaced.trim().toLowerCase();
}

function suiteOf({ rubric, pace, mode, outOf, games }: Sheet): Suite {
  const speed = rubric?.speedWeight !== undefined && { speedWeight: rubric.speedWeight };
  return {
    rubric: rubric && {
      name: rubric.name,
      version: rubric.version,
      digest: rubric.digest,
      custom: rubric.custom,
      ...speed,
    },
    pace,
    mode,
    outOf,
    games: games.map(({ game, heldOut, tags }) => ({ game, heldOut, tags })),
  };
}

function seenReviews(episode: SheetEpisode, distrusted: readonly string[]): SeenReview[] {
  const { evidence, reviews = [], automatic, score } = episode;
  const lowers = (score ?? 0) < (automatic?.score ?? 0);
  const counted = reviews.filter(({ effect }) => effect !== 'unlisted');
  const believed = counted.filter(({ digest }) => !distrusted.includes(digest));
  // A sheet does not say which review replaced which, so one that is no longer trusted may have done it.
  const isCertain = believed.length === counted.length;
  return believed
    .filter(({ effect }) => isCertain || effect !== 'replaced')
    .map(({ digest, decision, effect }) => ({
      digest,
      decision,
      effect,
      lowers,
      episode: shortDigest(evidence ?? ''),
    }));
}

function progressOf({ verdict, attempts = [] }: SheetEpisode): number {
  return attempts.length * 2 + (verdict === 'unscored' ? 1 : 2);
}

/** `suites` holds one copy of each suite, for all the entries that have it. */
export function summarise(given: ReadSheet, suites: Map<string, Suite>): Entry {
  const shown = publicSheet(given.sheet);
  const read = shown === given.sheet ? given : { ...given, sheet: shown };
  const { sheet, distrust } = read;
  const checked = sheet.episodes.filter(({ evidence }) => evidence !== undefined);
  const cells = checked.filter(({ counts }) => counts);
  const episodes = [...cells, ...checked.filter(({ counts }) => !counts)];
  const logs = episodes.flatMap((episode, at) => {
    const digest = tellingInputs(episode);
    const log: InputLog = [episode.id, episode.game, episode.activity?.inputs ?? 0, at];
    return digest === undefined ? [] : [{ digest: `${episode.game} ${digest}`, log }];
  });

  const name = plainName(sheet.agent);
  const owner = sheet.signers[0]?.fingerprint ?? `unsigned ${name}`;
  const underRubric = (...parts: unknown[]) =>
    hexOf(digestOf(JSON.stringify([sheet.rubric?.digest, parts]))).slice(0, 32);
  const run = sheet.run && underRubric(owner, sheet.run);
  const content = underRubric(
    cells.length > 0 ? cells.map(({ evidence }) => evidence).sort() : [owner, sheet.evidence],
  );
  const row = describeRun(read, run || content);

  const own = suiteOf(sheet);
  const suiteKey = JSON.stringify(own);
  const suite = suites.get(suiteKey) ?? own;
  suites.set(suiteKey, suite);
  return {
    row,
    class: classify(sheet, row),
    suite,
    source: read.file ?? read,
    madeAt: read.madeAt ?? 0,
    name,
    owner,
    entrant: sheet.entrant,
    run,
    content,
    episodes: pack(episodes.map(({ evidence }) => evidence ?? '')),
    cells: cells.length,
    earlierSeals: pack(episodes.flatMap(({ earlierSeals = [] }) => earlierSeals)),
    isWhole: sheet.problems.length === 0 && !sheet.episodes.some(({ problems }) => problems.some(breaksSeal)),
    progress: cells.reduce((sum, episode) => sum + progressOf(episode), 0),
    merits: [],
    reviews: episodes.flatMap((episode) => seenReviews(episode, distrust?.reviews ?? [])),
    inputs: pack(logs.map(({ digest }) => digest)),
    logs: JSON.stringify(logs.map(({ log }) => log)),
  };
}

/** Only a listed verifier's sheet may bear on another such sheet. Any other could have been written by anyone. */
export function isVouched({ row }: Entry): boolean {
  return row.verifier !== null;
}
