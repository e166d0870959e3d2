// Which of the machine's files an isolated agent needs: the system, its own programs and its working folder.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { isWithin, pathAndAbove, realPath } from '../../system/paths.js';
import { findProgram } from '../../system/programs.js';
import { partsOfCommand } from './command-line.js';

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc', '/opt', '/nix/store', '/etc/resolv.conf'];
const SYSTEM_CACHES = ['/sys/devices/system/cpu', '/var/cache/fontconfig'];
/** What the programs in a `bin` load from beside it. */
const BESIDE_BIN = ['lib', 'lib64', 'libexec', 'pyvenv.cfg'];
const LIBRARY_VARIABLES = ['PYTHONPATH', 'NODE_PATH', 'LD_LIBRARY_PATH', 'SSL_CERT_FILE', 'NODE_EXTRA_CA_CERTS'];

/** These are everybody's, so that being in one says nothing of what belongs to the agent. */
const COMMON = ['/', '/home', '/run', '/tmp', '/var', '/var/tmp'];
const isPersonal = (folder: string) => [homedir(), join(homedir(), '.local')].some((each) => isWithin(each, folder));

const withModules = (folder: string) => [folder, ...pathAndAbove(folder).map((each) => join(each, 'node_modules'))];

function forPathEntry(folder: string): string[] {
  // The shims of a version manager run what it keeps above them.
  if (['shims', '.bin'].includes(basename(folder))) return [folder, dirname(folder)];
  return [folder, ...(basename(folder) === 'bin' ? BESIDE_BIN.map((name) => join(folder, '..', name)) : [])];
}

/** A program in a `bin` gets its whole installation, and any other file its folder. */
function forFile(file: string): string[] {
  const folder = dirname(file);
  const around = [...(basename(folder) === 'bin' ? [dirname(folder)] : []), ...withModules(folder)];
  return [file, ...around.filter((each) => !isPersonal(each))];
}

const usable = (paths: string[]) =>
  [...new Set(paths)].filter((path) => existsSync(path) && !COMMON.includes(realPath(path)));

/** What one program needs, without the working folder or the rest of the PATH. */
export function pathsOfProgram(file: string): string[] {
  return usable([...SYSTEM, ...SYSTEM_CACHES, ...[file, realPath(file)].flatMap(forFile)]);
}

/** Absolute paths. */
export function neededPaths(command: string, env: NodeJS.ProcessEnv): string[] {
  const listed = (name: string) => (env[name]?.split(delimiter) ?? []).map((path) => resolve(path));
  const { program, scripts } = partsOfCommand(command);
  const files = [program && findProgram(program, env.PATH), scripts[0] && resolve(scripts[0])].flatMap(
    (file) => file || [],
  );
  const paths = [
    ...SYSTEM,
    ...SYSTEM_CACHES,
    ...listed('PATH').flatMap(forPathEntry),
    ...LIBRARY_VARIABLES.flatMap(listed),
    ...files.flatMap((file) => [file, realPath(file)]).flatMap(forFile),
    ...withModules(process.cwd()),
  ];
  return usable(paths);
}
