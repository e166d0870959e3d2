import type { Cleanup } from '../../system/family.js';

/** What a connection or a meter gives an agent. It is all that reaches into a container. */
export interface Shared {
  /** A variable that is undefined is taken away. */
  env?: NodeJS.ProcessEnv;
  /** Files and folders that it may read, and sockets that it may connect to. A sandbox has each at the same path. */
  paths?: string[];
  /** The TCP ports on `Launch.host` that it must reach. */
  ports?: number[];
  /** What it must not be able to find: the API keys that a meter holds for it. */
  withheld?: string[];
}

/** One start of an agent, for a sandbox to wrap. */
export interface SandboxJob {
  shellArgs: string[];
  env: NodeJS.ProcessEnv;
  shared: Required<Shared>;
  requestLog: string;
}

/** How to run a shell's arguments with what is shared. */
export interface Invocation {
  program: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  /** Bytes that the program reads from its descriptor 3. */
  descriptor3?: Buffer;
  cleanup?: Cleanup;
}
