import { existsSync } from 'node:fs';
import { type Engines, openEngines } from '../formats/engines.js';
import { compareSeeds } from '../model/cell.js';
import { groupBy } from '../model/collections.js';
import { UsageError, unlessProblem, type Wording } from '../model/errors.js';
import { verdictOf } from '../model/problems.js';
import {
  type GameRules,
  isCaptured,
  type LoadedRubric,
  type ReplayRules,
  type Rubric,
  rulesOf,
} from '../model/rubric.js';
import { loadRubric, rubricNamedBy } from '../rubric/find.js';
import { freezeAs } from '../rubric/freeze.js';
import { screenshotPath, screenshotsOf } from '../rubric/source.js';
import { checkOutside } from '../system/paths.js';
import { readUserFile } from '../system/user-file.js';
import { checkReplaceable, writeWhole } from '../system/write-whole.js';
import { contextFor, runJob } from '../verify/job.js';
import { openLocator } from '../verify/locate.js';
import { engineSettings, type VerifyOptions } from '../verify/options.js';
import { jobFor, type PlannedRun } from '../verify/plan.js';
import { readRun } from '../verify/read-run.js';

export type DeriveOptions = Pick<VerifyOptions, 'rubric' | 'python' | 'engines' | 'engineTimeout' | 'onNotice'> & {
  /** The new rubric's name. The default is that of the run's rubric, with `-custom`. */
  name?: string;
};

/** The rules under which a game was played: those of the run's rubric, with the run's own time limit. */
async function replayRules(
  planned: PlannedRun,
  game: string,
  base: ReplayRules | undefined,
  engines: Engines,
): Promise<ReplayRules> {
  const refuse = (cause: string, hint?: Wording) =>
    new UsageError(`Cannot derive the rules of ${game} from ${planned.located.shown}: ${cause}`, { hint });
  const format = planned.located.format;
  const played = [];
  for (const entry of planned.run.episodes.filter((each) => each.game === game && each.problems.length === 0)) {
    const job = jobFor(planned, entry);
    const playback = await unlessProblem(() => format.playback(contextFor(job, engines)));
    if (playback) played.push({ job, playback, limitTicks: playback.request.limitTicks });
  }
  if (new Set(played.map(({ limitTicks }) => limitTicks)).size > 1)
    throw refuse('its episodes have different time limits.');
  const [first] = played;
  if (base) return { ...base, limitTicks: first?.limitTicks ?? base.limitTicks };
  if (!first)
    throw refuse(
      'none of its episodes can be read, and no rubric has the game.',
      (option) => `Give one that has it as ${option('rubric')}.`,
    );

  const { playback, limitTicks } = first;
  const kind = playback.digests?.kind;
  const options = playback.playedOptions ?? playback.request.options;
  const findings = await runJob(first.job, engines);
  const [problem] = findings.problems;
  if (!findings.engine) throw refuse(problem?.message ?? 'its version is not known.', problem?.hint);
  const extras = { ...(kind && { frameDigest: kind }), ...(Object.keys(options).length > 0 && { options }) };
  return { evidence: 'replay', engine: playback.engine, version: findings.engine.version, limitTicks, ...extras };
}

async function deriveGames(planned: PlannedRun, engines: Engines): Promise<Record<string, GameRules>> {
  const cells = groupBy([...planned.run.planned, ...planned.run.episodes], ({ game }) => game);
  const drawn = groupBy(planned.run.drawn ?? [], ({ game }) => game);
  const games = new Map<string, GameRules>();
  for (const [game, own] of cells) {
    const listed = [...new Set(own.flatMap(({ seed }) => seed ?? []))].sort(compareSeeds);
    const seeds = drawn.get(game)?.length === listed.length ? { draw: listed.length } : listed;
    const base = planned.rubric ? rulesOf(planned.rubric.rubric, game) : undefined;
    const rules = isCaptured(base) ? { ...base } : { ...(await replayRules(planned, game, base, engines)), seeds };
    if (rules.heldOut?.pair !== undefined && !cells.has(rules.heldOut.pair))
      rules.heldOut = { alias: rules.heldOut.alias };
    games.set(game, rules);
  }
  return Object.fromEntries(games);
}

function copyScreenshots({ screenshots }: LoadedRubric, games: Record<string, GameRules>, out: string): void {
  const used = new Set(Object.values(games).flatMap(screenshotsOf));
  for (const [like, base64] of Object.entries(screenshots).filter(([name]) => used.has(name))) {
    const path = screenshotPath(out, like);
    const bytes = Buffer.from(base64, 'base64');
    const hint: Wording = (option) => `Choose an ${option('out')} in another folder.`;
    if (!existsSync(path)) writeWhole(path, bytes);
    else if (!bytes.equals(readUserFile(path)))
      throw new UsageError(`${path} is in the way of a screenshot.`, { code: 'conflict', hint });
  }
}

/** Freezes a rubric with the games, seeds and time limit of a run. Sheets made with it say that the suite is custom. */
export async function deriveRubric(path: string, out: string, options: DeriveOptions = {}): Promise<Rubric> {
  const given = options.rubric === undefined ? null : loadRubric(options.rubric);
  const locator = openLocator(options);
  const engines = openEngines(engineSettings(options));
  try {
    const located = await locator.locateOne(path);
    const open = await readRun(located);
    const { run } = open;
    if (verdictOf(run.problems) === 'rejected')
      throw new UsageError(`Cannot derive a rubric from ${path}: ${run.problems[0]?.message}`, {
        hint: run.problems[0]?.hint,
      });
    checkOutside(out, [located]);
    checkReplaceable(out, /"custom": true/, 'a derived rubric');
    const rubric = given ?? (run.rubric && rubricNamedBy(run.rubric));
    if (run.rubric && !rubric)
      throw new UsageError(`${path} was made under the rubric "${run.rubric.name}".`, {
        hint: (option) => `Give its file as ${option('rubric')}.`,
      });
    const planned = { ...open, located, rubric };
    const games = await deriveGames(planned, engines);
    if (rubric) copyScreenshots(rubric, games, out);

    const base = rubric?.rubric;
    const order =
      base?.order && [...new Set([...base.order, ...Object.keys(games)])].filter((game) => Object.hasOwn(games, game));
    const name = options.name ?? `${(base?.name ?? run.source).replace(/-custom$/, '')}-custom`;
    const kept = {
      ...(base?.paces && { paces: [...new Set([...base.paces, ...(run.pace === null ? [] : [run.pace])])] }),
      ...(order && { order }),
      ...(base?.prices && { prices: base.prices }),
    };
    const head = {
      format: 'tickproof-rubric/1',
      name,
      version: '1',
      aggregate: base?.aggregate ?? 'mean',
      custom: true,
    } as const;
    return await freezeAs({ ...head, ...kept, games }, out);
  } finally {
    await engines.close();
    locator.close();
  }
}
