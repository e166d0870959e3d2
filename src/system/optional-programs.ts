import { DEFAULT_PYTHON } from './platform.js';
import { findProgram, tryProgram } from './programs.js';

interface OptionalProgram {
  /** Any one of them will do. */
  names: string[];
  purpose: string;
  /** Arguments with which it must succeed. macOS and Windows come with a stub that only offers to install Python. */
  trial?: string[];
  /** The command that installs it, on each system where it is of use. */
  install: Partial<Record<NodeJS.Platform, string>>;
}

export interface ProgramStatus {
  name: string;
  purpose: string;
  /** Null where it was not found. */
  path: string | null;
  /** False for one that was found, and fails when it is started. */
  runs: boolean;
  /** Null where what needs it does not work on this system. */
  install: string | null;
}

const FFMPEG = { linux: 'apt install ffmpeg', darwin: 'brew install ffmpeg', win32: 'winget install Gyan.FFmpeg' };

const PROGRAMS: OptionalProgram[] = [
  { names: ['ffmpeg'], purpose: 'Making, grading and auditing recordings', trial: ['-version'], install: FFMPEG },
  { names: ['ffprobe'], purpose: 'Importing a recording', trial: ['-version'], install: FFMPEG },
  {
    names: [DEFAULT_PYTHON],
    purpose: "Replaying other benchmarks' games, with their own modules",
    trial: ['--version'],
    install: {
      linux: 'apt install python3',
      darwin: 'brew install python',
      win32: 'winget install Python.Python.3.12',
    },
  },
  { names: ['Xvfb'], purpose: 'Agents that use an X display, and real games', install: { linux: 'apt install xvfb' } },
  {
    names: ['bwrap'],
    purpose: 'Isolating a witnessed agent, and real games',
    install: { linux: 'apt install bubblewrap' },
  },
  { names: ['podman', 'docker'], purpose: 'Running an agent from an image', install: { linux: 'apt install podman' } },
  {
    names: ['redis-server'],
    purpose: 'A queue of workers, if its server is to run here',
    install: { linux: 'apt install redis-server', darwin: 'brew install redis' },
  },
];

/** Looks for each program that some command needs. `paths` has those that are not taken from the PATH. */
export function findOptionalPrograms(paths: Record<string, string> = {}): ProgramStatus[] {
  return PROGRAMS.map(({ names, purpose, trial, install }) => {
    const path = names.map((name) => findProgram(paths[name] ?? name)).find((found) => found !== undefined) ?? null;
    const runs = path !== null && (!trial || tryProgram(path, trial).ok);
    return { name: names.join(' or '), purpose, path, runs, install: install[process.platform] ?? null };
  });
}
