import { type Cell, episodeId } from '../../model/cell.js';
import { drawnAmong } from '../../model/draw.js';
import { ProblemError, unlessProblem } from '../../model/errors.js';
import type { Files } from '../../model/files.js';
import type { RunManifest } from '../../model/generated/run.js';
import { LIMITS } from '../../model/limits.js';
import type { Problem } from '../../model/problems.js';
import type { EpisodeEntry, Run } from '../../model/run.js';
import { checkSubjects, unlistedFile } from '../../sign/sealed-files.js';
import type { BundleContents, RunContents, SealedClaim } from '../format.js';
import { readRecord } from './episode.js';
import { type Binding, checkEpisodeFiles, readEpisodeSeal } from './episode-seal.js';
import { joinNotes, partsOf } from './joined.js';
import { EPISODE_SEAL, LISTED_AT_ONCE, MANIFEST, RUN_SEAL } from './layout.js';
import { parseManifest, readSealedManifest, type SealedManifest } from './manifest.js';

/** What a run whose seal holds tells each episode's job. Any other run tells it null. */
export interface NativeExpected extends Binding, Pick<RunManifest, 'pace' | 'timeouts'> {
  /** The digest of the episode's seal, or null while it is open. */
  seal: string | null;
}

type NativeEntry = EpisodeEntry<NativeExpected | null>;
type NativeRun = RunContents<NativeExpected | null>;

export function expectedOf({ id, expected }: NativeEntry): NativeExpected {
  if (expected) return expected;
  throw new Error(`The run of ${id} has no seal that holds.`);
}

function describeRun({ agent: { name, ...played }, pace, rubric, heldOut, salt, cells, draw }: RunManifest) {
  return { agent: name, played, pace, rubric, heldOut, salt, planned: cells, drawn: drawnAmong({ cells, draw }) };
}

function listEpisode(cell: Cell, expected: NativeExpected | null, problems: Problem[] = []): NativeEntry {
  const id = episodeId(cell);
  return { id, game: cell.game, seed: cell.seed, folder: `${id}/`, problems, expected };
}

/** Without a seal that holds, `run.json` serves only to say whose run was rejected. */
async function readUnauthenticated(files: Files, problem: Problem): Promise<NativeRun | null> {
  const manifest = await unlessProblem(() => parseManifest(files.read(MANIFEST, LIMITS.jsonBytes)));
  if (!manifest) return null;
  const message = `It cannot be authenticated: see the problem with ${problem.file}.`;
  const present = new Set([...files.sizes.keys()].map((file) => file.split('/')[0]));
  const episodes = manifest.cells
    .filter((cell) => present.has(episodeId(cell)))
    .map((cell) => listEpisode(cell, null, [{ code: problem.code, message }]));
  return { ...describeRun(manifest), episodes, problems: [problem] };
}

export async function read(files: Files): Promise<NativeRun> {
  let sealed: SealedManifest;
  try {
    sealed = readSealedManifest(files);
  } catch (error) {
    const rejected = error instanceof ProblemError && (await readUnauthenticated(files, error.problem));
    if (rejected) return rejected;
    throw error;
  }
  const { manifest, digest, seal, started } = sealed;
  const { pace, timeouts, witnessed, isolation, entrant } = manifest;
  const { signer } = seal.predicate;

  // A recorder writes an episode's first checkpoint, and then lists the episode in the run's seal.
  const begun = manifest.cells.filter(
    (cell) => started.has(episodeId(cell)) || files.sizes.has(`${episodeId(cell)}/${EPISODE_SEAL}`),
  );
  const episodes = begun.map((cell) => {
    const finished = seal.subjects.get(`${episodeId(cell)}/${EPISODE_SEAL}`) ?? null;
    return listEpisode(cell, { run: digest, signer, seal: finished, pace, timeouts });
  });
  const known = new Set([MANIFEST, RUN_SEAL, ...episodes.map(({ folder }) => folder + EPISODE_SEAL)]);
  const checked = started.size < LISTED_AT_ONCE ? started : new Set(episodes.map(({ id }) => id));
  const inStartedEpisode = (file: string) => checked.has(file.slice(0, Math.max(0, file.indexOf('/'))));
  const strays = [...files.sizes.keys()].filter((file) => !known.has(file) && !inStartedEpisode(file));
  const problems = strays.map((file) => unlistedFile(file, RUN_SEAL));
  const signers: Run['signers'] = [{ sealed: 'run', publicKey: signer, witnessed, isolation, entrant }];
  return {
    ...describeRun(manifest),
    id: manifest.id,
    isMetered: partsOf(manifest).every(({ meter }) => meter !== undefined),
    episodes,
    problems,
    signers,
    notes: joinNotes(manifest),
  };
}

const readBoundSeal = (files: Files, episode: NativeEntry) => readEpisodeSeal(files, episode.id, expectedOf(episode));

/** Holds an episode's seal to the run's, and then its files to its seal. @throws EvidenceError unless the seal holds. */
export async function checkSeal(files: Files, episode: NativeEntry) {
  const seal = readBoundSeal(files, episode);
  const listed = expectedOf(episode).seal;
  const changed = await checkSubjects(files, listed === null ? [] : [[seal.file, listed]], RUN_SEAL);
  return { seal, problems: changed.length > 0 ? changed : await checkEpisodeFiles(files, episode.id, seal) };
}

export async function claimOf(files: Files, episode: NativeEntry): Promise<SealedClaim | null> {
  const { seal, problems } = await checkSeal(files, episode);
  if (problems.length > 0 || seal.kind !== 'episode' || expectedOf(episode).seal === null) return null;
  const { replay, video } = readRecord(files, episode.folder);
  return { evidence: seal.digest, ...(replay && !video && { replay }) };
}

export function isSimulated(files: Files, episode: NativeEntry): boolean {
  return readBoundSeal(files, episode).kind === 'episode' && readRecord(files, episode.folder).origin === 'simulated';
}

export function bundle(files: Files, { episodes }: Run<NativeExpected | null>): BundleContents {
  const seals = episodes.map((episode) => readBoundSeal(files, episode));
  return { names: [MANIFEST, RUN_SEAL, ...seals.flatMap(({ file, covers }) => [file, ...covers.keys()])] };
}
