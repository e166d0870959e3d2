import { compareSeeds, compareText } from '../../model/cell.js';
import type { Files } from '../../model/files.js';
import type { Run } from '../../model/run.js';
import type { RunFormat } from '../format.js';
import { cellNamed, type Listed, listEpisode, requireTraits, type Traits, usualTraits } from './episodes.js';
import { frameFile, isEpisodeFile, LEDGER, RESULT } from './ledger.js';
import { REPORT, readSubmission, SUBMISSION } from './submission.js';
import { ALL_GAMES, smallestSuite } from './suites.js';

const parentOf = (path: string) => path.slice(0, path.slice(0, -1).lastIndexOf('/') + 1);
const isCalled = (path: string, name: string) => path === name || path.endsWith(`/${name}`);

/** The folders that hold an episode, or what is left of one. */
function episodeFolders(files: Files): string[] {
  const folders = new Set<string>();
  for (const path of files.sizes.keys()) {
    if (isCalled(path, LEDGER)) {
      const folder = parentOf(path);
      const hasCompany = files.sizes.has(folder + RESULT) || files.sizes.has(frameFile(folder, 0));
      if (hasCompany || cellNamed(folder)) folders.add(folder);
    } else if (isCalled(path, frameFile('', 0))) {
      const folder = parentOf(parentOf(path));
      if (cellNamed(folder)) folders.add(folder);
    }
  }
  return [...folders];
}

/** A run has no index: it is any folder with episodes named `<game>-<seed>`. Any other episode stands alone. */
function find(files: Files): string[] {
  const roots = episodeFolders(files).map((folder) => {
    if (!cellNamed(folder)) return folder;
    const run = parentOf(folder);
    return isCalled(run, 'episodes/') && files.sizes.has(parentOf(run) + SUBMISSION) ? parentOf(run) : run;
  });
  return [...new Set(roots)];
}

function runOf(episodes: Listed[], traits: Traits): Run {
  const text = (value: unknown) => (typeof value === 'string' && value !== '' ? value : undefined);
  const { agent, mode, model, hardware, version } = {
    ...episodes.find((each) => each.manifest)?.manifest,
    ...traits,
  } as Traits;
  const entries = episodes.map(({ entry }) => entry);
  return {
    source: 'ggbench',
    agent: text(agent) ?? 'unknown',
    played: {
      ...(text(model) && { model: text(model) }),
      ...(text(version) && { harness: `GeneralGameBench ${version}` }),
      ...(text(hardware) && { hardware: text(hardware) }),
    },
    // In either mode the game waits for each reply, then moves one step.
    pace: 'ticks:1',
    mode: text(mode) ?? null,
    rubric: { name: smallestSuite(entries.map(({ game }) => game)).id },
    planned: entries.map(({ game, seed }) => ({ game, seed })),
    signers: [],
    episodes: entries,
    problems: [],
    notes: [],
  };
}

async function readFolders(files: Files): Promise<Run> {
  const folders = files.sizes.has(LEDGER) ? [''] : episodeFolders(files);
  const episodes: Listed[] = [];
  for (const folder of folders) episodes.push(await listEpisode(files, folder, true));
  const place = ({ entry }: Listed) => ALL_GAMES.indexOf(entry.game);
  episodes.sort(
    (a, b) =>
      place(a) - place(b) || compareText(a.entry.game, b.entry.game) || compareSeeds(a.entry.seed, b.entry.seed),
  );
  // The rubric decides which horizon counts.
  const traits = { ...usualTraits(episodes), max_steps: undefined };
  requireTraits(episodes, traits);
  return runOf(episodes, traits);
}

async function read(files: Files): Promise<Run> {
  if (!files.sizes.has(SUBMISSION)) return readFolders(files);
  const { submission, episodes, problems } = await readSubmission(files);
  const { agent, mode, suite, hardware_description } = submission;
  const run = runOf(episodes, { ...usualTraits(episodes), agent: agent.name, mode });
  const notes = [
    `The submitter gives the agent's revision as "${agent.revision}", and the hardware as "${hardware_description}".`,
  ];
  return { ...run, rubric: { name: suite.id }, problems, notes };
}

/** GeneralGameBench's run folders, single episodes and submissions. */
export const ggbench: RunFormat = {
  name: 'ggbench',
  find,
  read,
  async bundle(files, run) {
    const folders = new Set(run.episodes.map(({ folder }) => folder));
    const inEpisode = (name: string) =>
      [parentOf(name), parentOf(parentOf(name))].some(
        (folder) => folders.has(folder) && isEpisodeFile(name.slice(folder.length)),
      );
    const own = files.sizes.has(SUBMISSION) ? [SUBMISSION, REPORT] : [];
    return { names: [...files.sizes.keys()].filter((name) => own.includes(name) || inEpisode(name)) };
  },
};
