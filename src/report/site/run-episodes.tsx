import { groupBy } from '../../model/collections.js';
import type { SheetEpisode } from '../../model/generated/sheet.js';
import type { Verdict } from '../../model/problems.js';
import { rounded } from '../../model/wording.js';
import { Table, type TableColumn } from '../../web/ui/table.js';
import { Message, Terms, VerdictBadge } from '../../web/ui/text.js';
import { remarksOn } from '../sheet.js';
import { HELD_OUT_MEANING, type Term } from '../terms.js';
import type { Entry } from './outline.js';
import { gameAnchor, runPaths } from './paths.js';

const VERDICTS: Record<Verdict, { meaning: string; next: string | null }> = {
  verified: { meaning: 'Every check held, and the score comes from the evidence.', next: null },
  rejected: {
    meaning: 'The evidence contradicts itself, its seal or the replay, or a reviewer rejected it.',
    next: 'The submitter can send a new run, or ask the operator to look again.',
  },
  unscored: {
    meaning: 'It cannot be judged yet. That is never a zero.',
    next: 'Once the cause is mended, the operator verifies the run again.',
  },
  'needs-review': {
    meaning: 'The evidence is whole, but ambiguous.',
    next: "One of the operator's reviewers settles it.",
  },
};

function Finding({ verdict, problems }: SheetEpisode) {
  const { next } = VERDICTS[verdict];
  return (
    <>
      <VerdictBadge verdict={verdict} />
      {next &&
        problems.map(({ message }, at) => (
          <small key={at}>
            <Message>{message}</Message>
          </small>
        ))}
      {next && (
        <small>
          <b>Next:</b> {next}
        </small>
      )}
    </>
  );
}

interface EpisodesProps {
  root: string;
  entry: Entry;
  episodes: readonly SheetEpisode[];
  replays: ReadonlySet<string>;
}

export function Episodes({ root, entry: { contest, run }, episodes, replays }: EpisodesProps) {
  const paths = runPaths(run);
  const gamePaths = new Map(contest.games.map(({ game, path }) => [game, path]));
  const firsts = new Set([...groupBy(episodes, ({ game }) => gameAnchor(game)).values()].map(([first]) => first));

  function name(episode: SheetEpisode) {
    const path = gamePaths.get(episode.game);
    const remarks = remarksOn(episode);
    return (
      <>
        {path ? <a href={root + path}>{episode.id}</a> : episode.id}
        {remarks && <small>{remarks}</small>}
      </>
    );
  }
  const watch = ({ id }: SheetEpisode) =>
    replays.has(id) ? (
      <a class="watch" href={root + paths.replay(id)} aria-label={`Watch ${id}`}>
        Watch
      </a>
    ) : null;
  const columns: TableColumn<SheetEpisode>[] = [
    { name: 'Episode', kind: 'names', of: name },
    { name: 'Verdict', kind: 'prose', of: (episode) => <Finding {...episode} /> },
    { name: 'Outcome', minor: true, of: ({ outcome }) => outcome },
    { name: 'Ticks', kind: 'numeric', minor: true, of: ({ ticks }) => ticks },
    { name: 'Score', kind: 'numeric', always: true, of: ({ score }) => score && rounded(score * 100, 1) },
    { name: 'Replay', kind: 'numeric', of: watch },
  ];
  const terms: Term[] = [
    ['Episode', 'One game on one seed, scored out of 100. A tick is one step of the game.'],
    ...[...new Set(episodes.map(({ verdict }) => verdict))].map((each): Term => [each, VERDICTS[each].meaning]),
  ];
  if (episodes.some(({ heldOut }) => heldOut)) terms.push(['held out', HELD_OUT_MEANING]);
  const idOf = (episode: SheetEpisode) => (firsts.has(episode) ? gameAnchor(episode.game) : undefined);
  return (
    <>
      <Table label="Episodes" rows={episodes} columns={columns} idOf={idOf} fitted />
      <Terms terms={terms} />
    </>
  );
}
