import { randomUUID } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { hostname, networkInterfaces } from 'node:os';
import { UsageError } from '../../model/errors.js';
import { findProgram, tryProgram } from '../../system/programs.js';
import type { Invocation, SandboxJob } from './invocation.js';

const ENGINES = ['podman', 'docker'] as const;
export const LOOPBACK = '127.0.0.1';
/** What an engine needs to find its daemon or its store. No other variable is kept for the guard. */
const ENGINE_VARIABLE = /^(PATH|HOME|XDG_\w+|DOCKER_(HOST|CONTEXT|CONFIG|CERT_PATH|TLS_VERIFY)|CONTAINERS?_\w+)$/;

export interface ContainerOptions {
  /** Run the command in this image, which must be on the machine already. */
  image?: string;
  /** `podman` or `docker`. The default is the first of them that is installed. */
  containerEngine?: string;
  /** The names of the variables that the container gets, such as an API key's. */
  passEnv?: readonly string[];
}

export interface Container {
  kind: 'container';
  engine: (typeof ENGINES)[number];
  program: string;
  image: string;
  passEnv: readonly string[];
  /** The address of this machine at which the container reaches the referee. */
  host: string;
}

function findEngine(given: string | undefined): Pick<Container, 'engine' | 'program'> {
  const wanted = ENGINES.filter((engine) => given === undefined || engine === given);
  if (wanted.length === 0) throw new UsageError((option) => `${option('containerEngine')} takes podman or docker.`);
  for (const engine of wanted) {
    const program = findProgram(engine);
    if (program) return { engine, program };
  }
  throw new UsageError((option) => `${option('image')} needs ${wanted.join(' or ')}, which is not on the PATH.`, {
    code: 'unavailable',
  });
}

/** Docker forwards nothing to the loopback, so the referee listens on this machine's end of its bridge. */
function bridgeAddress(program: string): string | undefined {
  const { said } = tryProgram(program, [
    'network',
    'inspect',
    '--format',
    '{{(index .IPAM.Config 0).Gateway}}',
    'bridge',
  ]);
  const own = Object.values(networkInterfaces()).flatMap((each) => each ?? []);
  return own.find(({ address }) => address === said)?.address;
}

/** @throws UsageError unless the engine answers, and has the image. */
export function planContainer(image: string, { containerEngine, passEnv = [] }: ContainerOptions): Container {
  if (!/^\w/.test(image)) throw new UsageError(`"${image}" is not the name of an image.`);
  const unset = passEnv.find((name) => process.env[name] === undefined);
  if (unset !== undefined) {
    throw new UsageError((option) => `${option('passEnv')} takes the names of variables that are set.`);
  }
  const { engine, program } = findEngine(containerEngine);
  const { ok, said } = tryProgram(program, ['image', 'inspect', '--format', '{{.Id}}', image]);
  if (!ok) {
    const hint = `An image is never pulled for you. Check that ${engine} runs, and pull or build it first.`;
    throw new UsageError(`${engine} cannot find the image ${image}: ${said}`, { code: 'unavailable', hint });
  }
  const host = (engine === 'docker' && bridgeAddress(program)) || LOOPBACK;
  return { kind: 'container', engine, program, image, passEnv, host };
}

function networkArgs({ engine, host }: Container, ports: readonly number[]): string[] {
  if (ports.length === 0) return [];
  if (engine === 'podman') return ['--network', `pasta:${ports.map((port) => `-T,${port}`).join(',')}`];
  if (host !== LOOPBACK) return [];
  throw new UsageError("Docker's bridge is not on this machine, so the agent could not reach the referee's port.", {
    code: 'unavailable',
    hint: (option) => `Use podman as the ${option('containerEngine')}.`,
  });
}

export function inContainer(container: Container, { shellArgs, env, shared, requestLog }: SandboxJob): Invocation {
  const { program, image, passEnv } = container;
  const name = `tickproof-${randomUUID()}`;
  // An image may run as any user. The folder around the file keeps this machine's users out.
  chmodSync(requestLog, 0o666);
  // By name only, since anyone on the machine can read a command line.
  const variables = [...new Set([...passEnv, ...Object.keys(shared.env)])].filter((each) => env[each] !== undefined);
  const args = [
    ...['run', '--rm', '--interactive', '--name', name, '--pull', 'never'],
    ...['--security-opt', 'no-new-privileges', '--security-opt', 'label=disable'],
    // Some X clients find their cookie only by the machine's name.
    ...['--hostname', hostname()],
    ...networkArgs(container, shared.ports),
    ...['--volume', `${requestLog}:${requestLog}`],
    ...shared.paths.flatMap((path) => ['--volume', `${path}:${path}:ro`]),
    ...variables.flatMap((each) => ['--env', each]),
    ...['--entrypoint', '/bin/sh', image, ...shellArgs],
  ];
  const settings = Object.fromEntries(Object.entries(process.env).filter(([each]) => ENGINE_VARIABLE.test(each)));
  // Without this podman waits ten seconds for a shell that ignores SIGTERM. Docker kills at once.
  const now = container.engine === 'podman' ? ['--time', '0'] : [];
  const cleanup = { program, args: ['rm', '--force', ...now, name], env: settings };
  return { program, args, env: { ...env, ...settings }, cleanup };
}
