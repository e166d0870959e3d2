export interface Suite {
  id: string;
  games: string[];
  /** The SHA-256 of the suite's definition, where it is known. */
  sha256?: string;
}

/** The releases of the benchmark whose evidence can be judged. */
export const EVALUATOR_VERSIONS = ['0.1.0', '0.2.0', '0.3.0', '0.4.0', '0.5.0'];
export const SUITE_SEEDS = [1000, 1001, 1002, 1003, 1004];
export const SUITE_STEPS = 80;

const named = (prefix: string, names: string) => names.split(/\s+/).map((name) => prefix + name);

const STARTER_GAMES = ['coin-run', 'dodge-lanes'];
export const PORTABLE_GAMES = [
  ...STARTER_GAMES,
  ...named('doom-', 'basic defend-center defend-line take-cover health corridor home predict'),
];
export const ALL_GAMES = [
  ...PORTABLE_GAMES,
  ...named(
    'procgen-',
    `bigfish bossfight caveflyer chaser climber coinrun dodgeball fruitbot heist jumper leaper maze miner ninja
    plunder starpilot`,
  ),
  ...named(
    '',
    `crafter miniworld-oneroom pettingzoo-pistonball atari-breakout retro-airstriker nethack-score minihack-room
    unity-food-collector football-empty-goal supertuxkart-lighthouse luanti-chop-tree supertux-first-coin
    dcss-first-experience openttd-first-road mindustry-copper cdda-first-weapon warzone-first-derrick`,
  ),
];

const EXTENDED: Suite = { id: 'extended-v1', games: ALL_GAMES };

/** Smallest first. Each has a built-in rubric of the same name. */
export const SUITES: Suite[] = [
  {
    id: 'starter-v1',
    games: STARTER_GAMES,
    sha256: '602580835c3f9b3d416fa30f3b2050e87d961cc6c442ed57c15b97cf76f68b88',
  },
  {
    id: 'portable-v1',
    games: PORTABLE_GAMES,
    sha256: '34e4ef1a3e0e0b5c636ecef45f98ee6bbedeb13a0aab9f512a68261618fb0623',
  },
  EXTENDED,
];

/** A game that the benchmark does not have is rejected by itself, and plays no part here. */
export function smallestSuite(games: string[]): Suite {
  const known = games.filter((game) => ALL_GAMES.includes(game));
  return SUITES.find((suite) => known.every((game) => suite.games.includes(game))) ?? EXTENDED;
}
