import { compareSeeds, compareText } from '../../model/cell.js';
import type { Files } from '../../model/files.js';
import type { Run } from '../../model/run.js';
import { clip } from '../../model/wording.js';
import { parentOf } from '../../store/source.js';
import type { BundleContents, RunContents } from '../format.js';
import { type Listed, listEpisode, requireTraits, type Traits, usualTraits } from './episodes.js';
import { episodeFolders, isEpisodeFile, LEDGER, REPORT, SUBMISSION } from './layout.js';
import { readSubmission } from './submission.js';
import { ALL_GAMES, smallestSuite } from './suites.js';

function describeRun(episodes: Listed[], traits: Traits): RunContents<null> {
  // The benchmark takes labels of any length.
  const text = (value: unknown) => (typeof value === 'string' && value !== '' ? clip(value, 299) : undefined);
  const { agent, mode, model, hardware, version } = {
    ...episodes.find((each) => each.manifest)?.manifest,
    ...traits,
  } as Traits;
  const entries = episodes.map(({ entry }) => entry);
  return {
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
    episodes: entries,
  };
}

async function readFolders(files: Files): Promise<RunContents<null>> {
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
  return describeRun(episodes, traits);
}

export async function read(files: Files): Promise<RunContents<null>> {
  if (!files.sizes.has(SUBMISSION)) return readFolders(files);
  const { submission, episodes, problems } = await readSubmission(files);
  const { agent, mode, suite, hardware_description } = submission;
  const run = describeRun(episodes, { ...usualTraits(episodes), agent: agent.name, mode });
  const notes = [
    `The submitter gives the agent's revision as "${agent.revision}", and the hardware as "${hardware_description}".`,
  ];
  return { ...run, rubric: { name: suite.id }, problems, notes };
}

export function bundle(files: Files, run: Run): BundleContents {
  const folders = new Set(run.episodes.map(({ folder }) => folder));
  const inEpisode = (name: string) =>
    [parentOf(name), parentOf(parentOf(name))].some(
      (folder) => folders.has(folder) && isEpisodeFile(name.slice(folder.length)),
    );
  const own = files.sizes.has(SUBMISSION) ? [SUBMISSION, REPORT] : [];
  return { names: [...files.sizes.keys()].filter((name) => own.includes(name) || inEpisode(name)) };
}
