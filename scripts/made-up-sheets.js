// Sheets of agents that do not exist, for the tests, the benchmark and the README's picture of a site.
import { hash } from 'node:crypto';

export const PACES = ['ticks:3', 'clock:6', 'clock:20', 'clock:60'];

const digest = (...parts) => `sha256:${hash('sha256', parts.join('/'))}`;
/** From 0 to 1, and always the same for the same parts. */
const chance = (...parts) => Number.parseInt(digest(...parts).slice(-6), 16) / 0x1000000;
const round = (value) => Math.round(value * 100) / 100;
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/**
 * A live run's sheet, which has the rubric, signers and form of `base`. Its skill is from 0 to 1.
 * With `games`, it has that many made-up ones, every seventh of them held out, in place of the base's.
 */
export function madeUpSheet(base, { agent, pace = PACES[0], skill = chance(agent), games: gameCount }) {
  const made = Array.from({ length: gameCount ?? 0 }, (_, at) => ({
    ...base.games[at % base.games.length],
    game: `game-${at + 1}`,
    heldOut: at % 7 === 6,
  }));
  const luck = skill * (1 - PACES.indexOf(pace) * 0.25 * chance(agent, 'speed'));
  const games = (gameCount ? made : base.games).map((game) => ({
    ...game,
    score: round(Math.min(1, luck * (0.7 + 0.6 * chance(agent, pace, game.game)) * (game.heldOut ? 0.85 : 1))),
  }));
  const episodes = games.map(({ game, score, heldOut }) => ({
    ...base.episodes[0],
    ...{ id: `${game}-0`, game, score, origin: 'live', ...(heldOut && { heldOut }) },
    evidence: digest(agent, pace, game),
    inputsDigest: digest(agent, pace, game, 'inputs'),
  }));
  const gaps = games.flatMap(({ game, heldOut, score }, at) =>
    heldOut ? [{ public: games[at - 1].game, heldOut: game, gap: round(100 * (games[at - 1].score - score)) }] : [],
  );
  const score = round(100 * mean(games.map((game) => game.score)));
  const p95 = 40 + 2000 * skill * chance(agent, 'speed');
  return {
    ...base,
    ...{ agent, pace, score, outOf: 100, games, gaps, episodes, origins: ['live'], notes: [] },
    ...{ trust: 'attested', standing: 'official', provisionalBecause: [] },
    ...(base.run && { run: digest(agent, pace, 'run') }),
    evidence: digest(agent, pace),
    interval: [round(score * 0.95), round(Math.min(100, score * 1.05))],
    latency: { p50: p95 / 2, p95, max: p95 * 2, passes: p95 < 200, decisions: 1000 },
    cost: {
      requests: 1000,
      amount: round(10 ** (2 * skill + chance(agent, 'cost') - 1)),
      currency: 'USD',
      floor: false,
    },
  };
}
