import { isLitter } from '../../store/source.js';

export const MANIFEST = 'run.json';
export const RUN_SEAL = 'run.seal.json';
export const EPISODE = 'episode.json';
export const EPISODE_SEAL = 'episode.seal.json';

/** The run's seal lists this many episodes one by one. Past that, it may lag behind their own seals. */
export const LISTED_AT_ONCE = 100;

export const INPUTS = 'inputs.txt';
export const FRAMES = 'frames.txt';
export const DECISIONS = 'decisions.jsonl';
export const TURNS = 'turns.txt';
export const REQUESTS = 'requests.jsonl';
export const INPUT_EVENTS = 'inputs.jsonl';

/** The files of an episode that grow a line at a time. */
export const LOGS = [INPUTS, FRAMES, DECISIONS, TURNS, REQUESTS, INPUT_EVENTS] as const;
export type LogName = (typeof LOGS)[number];

/** Whether the format names this path within an episode's folder. Nothing else is sealed or bundled. */
export function isEpisodeFile(path: string): boolean {
  const name = path.replace(/^attempts\/[1-9]\d*\//, '');
  if (name === EPISODE || LOGS.some((log) => log === name)) return true;
  if (name === EPISODE_SEAL) return name !== path;
  if (/^video\/\d{6}\.(mkv|mp4|ts|webm)$/.test(name)) return true;
  const plain = (part: string) => !/^\.{0,2}$|[\\\p{Cc}]/u.test(part) && !isLitter(part);
  return name.startsWith('saves/') && name === name.normalize('NFC') && name.split('/').every(plain);
}
