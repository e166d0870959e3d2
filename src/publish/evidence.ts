import { writeFileSync } from 'node:fs';
import { publicReplay, REPLAY_ASSETS } from '../audit/public-replay.js';
import { writeZipQuickly } from '../bundle/write-quickly.js';
import { groupBy, remembered } from '../model/collections.js';
import { digestOf } from '../model/digest.js';
import { TickproofError, UsageError, unlessProblem } from '../model/errors.js';
import type { Sheet, SheetEpisode } from '../model/generated/sheet.js';
import { type LoadedRubric, rulesOf } from '../model/rubric.js';
import { ASSETS, FRONT, type RunPaths, rootFrom } from '../report/site/paths.js';
import { filesOf } from '../store/files.js';
import { VERSION } from '../system/home.js';
import type { OpenedRun, RunOpener } from '../verify/open-run.js';
import { type OpenRun, readRun, SUBMISSION_SEAL } from '../verify/read-run.js';
import type { Located } from '../verify/runs-in.js';
import { builtAsset } from '../web/ui/page.js';
import { automaticOf, hasSecrets, mayBundle, replayableOn } from './may-publish.js';
import { openAsJudged, readSealedRun } from './sealed-run.js';
import type { SiteFolder } from './site-folder.js';

/** A row of the report, and what the site has of its evidence so far. */
export interface PublishedRun {
  agent: string;
  /** It is read each time, since all of them at once would fill the memory. */
  readSheet(): Sheet;
  rubric: LoadedRubric;
  paths: RunPaths;
  /** Whether any evidence was found to be its own. */
  isFound: boolean;
  replays: Set<string>;
  hasBundle: boolean;
}

interface Publishing {
  folder: SiteFolder;
  title: string;
  opener: RunOpener;
  onNotice?(notice: string): void;
}

/** A row's sheet, and evidence that has the same episodes. */
interface Match {
  sheet: Sheet;
  /** A digest of both, and of all else that goes into the row's files. */
  stamp: string;
  /** Opens the evidence, the first time that it is called. It is verified again unless it can be taken `asClaimed`. */
  opened(): Promise<OpenedRun & { asClaimed?: boolean }>;
  shown: string;
}

const stampOf = (...parts: unknown[]) => digestOf(JSON.stringify(parts));

/** The same for a sheet and for its evidence, whatever wraps it and whoever reviewed it. */
function recordingOf(rubric: string | undefined, episodes: readonly { evidence?: string }[]): string {
  return stampOf(rubric, episodes.flatMap(({ evidence }) => evidence ?? []).sort());
}

const recordedIn = ({ rubric, episodes }: Sheet) => recordingOf(rubric?.digest, episodes);

/** The run's own `files` keep their digests for the seals, and have all but the submission's seal. */
async function contentsOf({ source }: Located, { files }: OpenRun): Promise<string> {
  const all = filesOf(source);
  const listed: unknown[] = [];
  for (const name of all.sizes.keys())
    listed.push([name, await unlessProblem(() => (files.sizes.has(name) ? files : all).digest(name))]);
  return stampOf(listed);
}

/** How the evidence in hand differs from what the sheet was made from, if it does. */
function differenceFrom(published: SheetEpisode, { sheet }: OpenedRun): string | null {
  const now = sheet.episodes.find(({ id }) => id === published.id);
  const { verdict, score } = automaticOf(published);
  if (!now || now.evidence !== published.evidence) return 'It is not the episode that its sheet was made from.';
  if (now.verdict === verdict && now.score === score) return null;
  return `Its sheet says ${verdict}, score ${score}, and here it is ${now.verdict}, score ${now.score}. ${now.problems[0]?.message ?? ''}`.trim();
}

/** Only the files that its seals or its format name, so nothing else that was packed with it gets out. */
async function packRun(file: string, { planned }: OpenedRun): Promise<void> {
  const { located, files, run, submitted } = planned;
  const contents = submitted
    ? { names: [SUBMISSION_SEAL, ...submitted.keys()] }
    : await located.format.bundle(files, run);
  await writeZipQuickly(file, filesOf(located.source), contents);
}

/** Gives a function that adds a run's replays and bundle to the site, for each of the rows that it is the evidence of. */
export function evidencePublisher(runs: readonly PublishedRun[], { folder, title, opener, onNotice }: Publishing) {
  const byRecording = groupBy(runs, (run) => recordedIn(run.readSheet()));
  const rubrics = new Map(runs.map(({ rubric }) => [rubric.rubric.digest, rubric]));
  const build = stampOf(VERSION, title, REPLAY_ASSETS.map(builtAsset));

  /** The page's words are the published sheet's, and only its pictures and logs are the evidence's. */
  async function replayOf(episode: SheetEpisode, paths: RunPaths, { sheet, opened }: Match): Promise<string> {
    const now = await opened();
    const difference = differenceFrom(episode, now);
    if (difference) throw new UsageError(difference);
    if (!replayableOn(now.sheet).some(({ id }) => id === episode.id)) throw new UsageError('It may be held out.');
    const root = rootFrom(paths.page);
    return publicReplay(
      { ...now.episode(episode.id), sheet, episode },
      {
        assets: root + ASSETS,
        site: { name: title, home: root + FRONT },
        back: { label: sheet.agent, href: root + paths.page },
        // An agent that has played a held-out game may speak of it in any reply.
        showsReplies: !hasSecrets(sheet) && !hasSecrets(now.sheet),
        asClaimed: now.asClaimed,
      },
    );
  }

  async function addReplays({ paths, replays }: PublishedRun, match: Match) {
    for (const episode of replayableOn(match.sheet).filter(({ id }) => !replays.has(id))) {
      const isMade = await folder.make(paths.replay(episode.id), match.stamp, async (file) => {
        try {
          writeFileSync(file, await replayOf(episode, paths, match));
          return true;
        } catch (error) {
          if (!(error instanceof TickproofError)) throw error;
          onNotice?.(`${match.shown}: ${episode.id} gets no replay. ${error.message}`);
          return false;
        }
      });
      if (isMade) replays.add(episode.id);
    }
  }

  async function addBundle(run: PublishedRun, { sheet, stamp, opened, shown }: Match) {
    if (run.hasBundle || !mayBundle(sheet)) return;
    run.hasBundle = await folder.make(run.paths.bundle, stamp, async (file) => {
      const now = await opened();
      const isSame =
        mayBundle(now.sheet) &&
        now.sheet.agent === sheet.agent &&
        sheet.episodes.every((episode) => differenceFrom(episode, now) === null);
      if (isSame) await packRun(file, now);
      else onNotice?.(`${shown} is not offered as a bundle, since it does not verify here as its sheet says.`);
      return isSame;
    });
  }

  return async (located: Located): Promise<void> => {
    const read = await readRun(located);
    const contents = await contentsOf(located, read);
    for (const [digest, rubric] of rubrics) {
      if (!read.run.episodes.some(({ game }) => rulesOf(rubric.rubric, game))) continue;
      const sealed = remembered(() => readSealedRun({ ...read, located, rubric }));
      const verified = remembered(() => opener.open(located, rubric));
      const recording = await folder.recall(stampOf(VERSION, contents, digest), async () => {
        const run = await sealed();
        return run ? recordingOf(digest, run.episodes) : recordedIn((await verified()).sheet);
      });
      for (const row of byRecording.get(recording) ?? []) {
        row.isFound = true;
        const sheet = row.readSheet();
        const opened = remembered(async () => {
          const run = await sealed();
          const judged = run && (await openAsJudged(run, sheet, opener));
          return judged ? { ...judged, asClaimed: true } : verified();
        });
        const match = { sheet, stamp: stampOf(build, contents, sheet), opened, shown: located.shown };
        await addReplays(row, match);
        await addBundle(row, match);
      }
    }
  };
}
