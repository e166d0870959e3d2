import { isFfmpegFrom } from './ffmpeg-release.js';
import { DEFAULT_PYTHON } from './platform.js';
import { BUBBLEWRAP_TRIAL, findProgram, tryProgram } from './programs.js';

interface OptionalProgram {
  /** Any one of them will do. */
  names: string[];
  purpose: string;
  /** Arguments with which it must succeed. macOS and Windows come with a stub that only offers to install Python. */
  trial: string[];
  /** What to do if it does not, where installing it again would not help. */
  ifItFails?: string;
  /** What keeps it from its purpose, by the trial's output. */
  shortfall?(output: string): { cause: string; advice: string } | undefined;
  /** The command that installs it, on each system where it is of use. */
  install: Partial<Record<NodeJS.Platform, string>>;
}

export type ProgramStatus = { name: string; purpose: string } & (
  | { state: 'unused' }
  | { state: 'found'; path: string }
  | { state: 'missing'; cause?: string; advice: string }
  | { state: 'fails' | 'falls-short'; path: string; cause: string; advice: string }
);

/** The distribution's own ffmpeg is then the one at fault, as on Ubuntu 22.04 and Fedora. */
const FULL_FFMPEG = 'Put a full build on the PATH, or name it in FFMPEG_PATH: conda install -c conda-forge ffmpeg';

function ffmpegShortfall(version: string) {
  if (isFfmpegFrom('5.1', version) === false) return { cause: 'it is older than 5.1', advice: FULL_FFMPEG };
  if (version.includes('configuration:') && !version.includes('--enable-libx264'))
    return { cause: 'it has no libx264, with which recordings are made', advice: FULL_FFMPEG };
  return undefined;
}

const FFMPEG = { linux: 'apt install ffmpeg', darwin: 'brew install ffmpeg', win32: 'winget install Gyan.FFmpeg' };

const PROGRAMS: OptionalProgram[] = [
  {
    names: ['ffmpeg'],
    purpose: 'Making, grading and auditing recordings',
    trial: ['-version'],
    shortfall: ffmpegShortfall,
    install: FFMPEG,
  },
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
  {
    names: ['Xvfb'],
    purpose: 'Agents that use an X display, and real games',
    trial: ['-help'],
    install: { linux: 'apt install xvfb' },
  },
  {
    names: ['bwrap'],
    purpose: 'Isolating a witnessed agent, and real games',
    trial: BUBBLEWRAP_TRIAL,
    ifItFails: 'Allow this user to make user namespaces.',
    install: { linux: 'apt install bubblewrap' },
  },
  {
    names: ['podman', 'docker'],
    purpose: 'Running an agent from an image',
    trial: ['--version'],
    install: { linux: 'apt install podman' },
  },
  {
    names: ['redis-server'],
    purpose: 'A queue of workers, if its server is to run here',
    trial: ['--version'],
    install: { linux: 'apt install redis-server', darwin: 'brew install redis' },
  },
];

function statusOf(program: OptionalProgram, given: string | undefined): ProgramStatus {
  const { names, purpose, trial, ifItFails, shortfall } = program;
  const command = program.install[process.platform];
  const known = { name: names.join(' or '), purpose };
  if (!command) return { ...known, state: 'unused' };
  const advice = `Install it with: ${command}`;
  const path = (given ? [given] : names).map((name) => findProgram(name)).find((found) => found !== undefined);
  if (!path) {
    const cause = given && !names.includes(given) ? `there is no program ${given}` : undefined;
    return { ...known, state: 'missing', cause, advice };
  }
  const { ok, said, output } = tryProgram(path, trial);
  if (!ok) return { ...known, state: 'fails', path, cause: said, advice: ifItFails ?? advice };
  const lack = shortfall?.(output);
  return lack ? { ...known, state: 'falls-short', path, ...lack } : { ...known, state: 'found', path };
}

/** Looks for each program that some command needs. `paths` has those that are not taken from the PATH. */
export function findOptionalPrograms(paths: Record<string, string> = {}): ProgramStatus[] {
  return PROGRAMS.map((program) => statusOf(program, paths[program.names.join()]));
}
