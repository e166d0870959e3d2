import { groupBy } from '../../model/collections.js';
import { count } from '../../model/wording.js';
import { practicePath } from '../../web/gallery/paths.js';
import { PageHeading } from '../../web/ui/layout.js';
import { Table } from '../../web/ui/table.js';
import { Badge, Notice } from '../../web/ui/text.js';
import { HELD_OUT_MEANING, paceMeaning } from '../terms.js';
import type { Content, Place } from './frame.js';
import { arcadeGamesOf, type Contest, type Game, labelOf, type Suite, scoreIn } from './outline.js';
import { ContestLink, Score, Search, Standing } from './parts.js';
import { gameAnchor, runPaths } from './paths.js';

/** The best first within each class, so that no provisional score stands above an official one. */
function scoresOf({ entries }: Contest, game: string) {
  const scored = entries.flatMap((entry) => {
    const score = scoreIn(entry.run.games, game);
    return score === null || entry.run.score === null ? [] : [{ ...entry, score }];
  });
  return [...groupBy(scored, ({ board }) => board).values()].flatMap((rows) => rows.sort((a, b) => b.score - a.score));
}

export function gamePage({ root }: Place, suite: Suite, { game, tags, heldOut }: Game): Content {
  const contests = suite.contests
    .map((contest) => ({ contest, rows: scoresOf(contest, game) }))
    .filter(({ rows }) => rows.length > 0);
  const anchor = gameAnchor(game);
  const isPlayable = arcadeGamesOf(suite).some((each) => each.game === game && !each.heldOut);
  const about = (
    <>
      Each complete run's score, out of 100. It leads to the run's episodes of this game.{' '}
      {tags.map((tag) => [<Badge key={tag}>{tag}</Badge>, ' '])}
    </>
  );
  const body = (
    <>
      <PageHeading eyebrow={`A game of ${suite.rubricLabel}`} title={game} about={about}>
        {isPlayable && (
          <a class="button" href={root + practicePath(game)}>
            Try it
          </a>
        )}
        <Search label="Agent" />
      </PageHeading>
      {heldOut && <Notice>{HELD_OUT_MEANING}</Notice>}
      {contests.length === 0 && <Notice>No complete run has played it yet.</Notice>}
      {contests.map(({ contest, rows }, at) => (
        <details key={at} name="pace" open={at === 0}>
          <summary>
            {contest.paceLabel} <span class="muted">{count(rows.length, 'run')}</span>
          </summary>
          <p class="about">
            {contest.pace && paceMeaning(contest.pace)} The whole ranking: <ContestLink contest={contest} root={root} />
          </p>
          <Table
            label={`${game} at ${contest.paceLabel}`}
            rows={rows}
            columns={[
              {
                name: 'Agent',
                kind: 'names',
                of: (entry) => [labelOf(entry), ' ', <Standing key="standing" of={entry.board.class} />],
              },
              {
                name: 'Score',
                kind: 'numeric',
                of: ({ score, run }) => (
                  <Score value={score} outOf={100} href={`${root}${runPaths(run).page}#${anchor}`} />
                ),
              },
            ]}
            fitted
            sortable
          />
        </details>
      ))}
    </>
  );
  return { title: `${game} in ${suite.rubricLabel}`, part: 'Games', body };
}
