import { type Cell, episodeId } from '../../model/cell.js';
import { ProblemError, unlessProblem } from '../../model/errors.js';
import type { Files } from '../../model/files.js';
import type { RunManifest } from '../../model/generated/run.js';
import { LIMITS } from '../../model/limits.js';
import type { Problem } from '../../model/problems.js';
import type { EpisodeEntry, Run } from '../../model/run.js';
import { unlistedFile } from '../../sign/sealed-files.js';
import { foldersAbove } from '../../store/source.js';
import type { RunFormat } from '../format.js';
import { readEpisodeSeal } from './episode-seal.js';
import { EPISODE, EPISODE_SEAL, MANIFEST, RUN_SEAL } from './layout.js';
import { parseManifest, readSealedManifest, type SealedManifest } from './manifest.js';

/** What a native run tells each episode's job. */
export type NativeExpected = {
  run: string;
  signer: string;
  /** The digest of the episode's seal, or null while it is open. */
  seal: string | null;
  timeouts: { idleSeconds?: number; totalSeconds?: number } | null;
};

function foldersWith(files: Files, ...names: string[]): string[] {
  const folders = new Set<string>();
  for (const file of files.sizes.keys()) {
    const cut = file.lastIndexOf('/') + 1;
    if (names.includes(file.slice(cut))) folders.add(file.slice(0, cut));
  }
  return [...folders];
}

/**
 * Episodes mark their run too, so that one stripped of its own two files is rejected and not overlooked. They claim
 * the folder above only if it holds nothing else, or a stray episode could swallow a folder of submissions.
 */
function find(files: Files): string[] {
  const roots = new Set(foldersWith(files, MANIFEST, RUN_SEAL));
  const isEpisode = (folder: string) => folder !== '' && !/(^|\/)attempts\/\d+\/$/.test(folder);
  const orphans = new Set(
    foldersWith(files, EPISODE, EPISODE_SEAL).filter(
      (each) => isEpisode(each) && !foldersAbove(each).some((up) => roots.has(up)),
    ),
  );
  if (orphans.size === 0) return [...roots];
  const mixed = new Set<string>();
  for (const file of files.sizes.keys()) {
    const above = foldersAbove(file);
    if (above.some((folder) => orphans.has(folder))) continue;
    for (const folder of /\.zip$/i.test(file) ? above : above.slice(0, -1)) mixed.add(folder);
  }
  const claimed = [...orphans].map(
    (folder) => [folder.replace(/[^/]+\/$/, ''), folder].find((each) => !mixed.has(each)) ?? folder,
  );
  return [...new Set([...roots, ...claimed])];
}

function runOf(manifest: RunManifest, episodes: EpisodeEntry[], problems: Problem[]): Run {
  const { name, ...played } = manifest.agent;
  const { pace, rubric, heldOut, cells } = manifest;
  return {
    source: 'native',
    agent: name,
    played,
    pace,
    mode: null,
    rubric,
    heldOut,
    planned: cells,
    signers: [],
    episodes,
    problems,
    notes: [],
  };
}

function entryOf(cell: Cell, expected: NativeExpected | null, problems: Problem[] = []): EpisodeEntry {
  const id = episodeId(cell);
  return { id, game: cell.game, seed: cell.seed, folder: `${id}/`, problems, expected };
}

/** Without a seal that holds, `run.json` serves only to say whose run was rejected. */
async function readUnauthenticated(files: Files, problem: Problem): Promise<Run | null> {
  const manifest = await unlessProblem(() => parseManifest(files.read(MANIFEST, LIMITS.jsonBytes)));
  if (!manifest) return null;
  const unproven: Problem = {
    code: problem.code,
    message: `It cannot be authenticated: see the problem with ${problem.file}.`,
  };
  const present = new Set([...files.sizes.keys()].map((file) => file.split('/')[0]));
  const episodes = manifest.cells.filter((cell) => present.has(episodeId(cell)));
  return runOf(
    manifest,
    episodes.map((cell) => entryOf(cell, null, [unproven])),
    [problem],
  );
}

async function read(files: Files): Promise<Run> {
  let sealed: SealedManifest;
  try {
    sealed = readSealedManifest(files);
  } catch (error) {
    const rejected = error instanceof ProblemError && (await readUnauthenticated(files, error.problem));
    if (rejected) return rejected;
    throw error;
  }
  const { manifest, digest, seal, started } = sealed;
  const { signer } = seal.predicate;

  // A recorder writes an episode's first checkpoint, and then lists the episode in the run's seal.
  const begun = manifest.cells.filter(
    (cell) => started.has(episodeId(cell)) || files.sizes.has(`${episodeId(cell)}/${EPISODE_SEAL}`),
  );
  const episodes = begun.map((cell) => {
    const finished = seal.subjects.get(`${episodeId(cell)}/${EPISODE_SEAL}`) ?? null;
    return entryOf(cell, { run: digest, signer, seal: finished, timeouts: manifest.timeouts ?? null });
  });
  const known = new Set([MANIFEST, RUN_SEAL, ...episodes.map(({ folder }) => folder + EPISODE_SEAL)]);
  const inStartedEpisode = (file: string) => started.has(file.slice(0, Math.max(0, file.indexOf('/'))));
  const strays = [...files.sizes.keys()].filter((file) => !known.has(file) && !inStartedEpisode(file));
  const problems = strays.map((file) => unlistedFile(file, RUN_SEAL));
  const signers = [{ sealed: 'run' as const, publicKey: signer, witnessed: manifest.witnessed }];
  return { ...runOf(manifest, episodes, problems), signers };
}

async function bundle(files: Files, run: Run) {
  const names = [MANIFEST, RUN_SEAL];
  for (const { id, expected } of run.episodes) {
    const seal = readEpisodeSeal(files, id, expected as NativeExpected);
    names.push(seal.file, ...seal.covers.keys());
  }
  return { names };
}

export const native: RunFormat = { name: 'native', find, read, bundle };
