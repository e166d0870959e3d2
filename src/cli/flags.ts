import { existsSync, statSync } from 'node:fs';
import type { CommandModule, InferredOptionTypes, Options } from 'yargs';
import { UsageError } from '../model/errors.js';
import { isSameFile } from '../system/paths.js';

type Flags = Record<string, Options>;

interface Command<F extends Flags, P extends Flags> {
  /** Its name and positionals, in yargs's form: `verify <paths..>`. */
  usage: string;
  describe: string;
  positionals?: P;
  flags?: F;
  examples?: [command: string, what: string][];
  /** Loads what it needs with `await import`, so that other commands and `--help` do not pay for it. */
  run(args: InferredOptionTypes<F> & InferredOptionTypes<P>): Promise<void>;
}

const OUTPUTS = ['out', 'html', 'png', 'mp4'];
const INPUTS = ['key', 'trust', 'rubric', 'prices', 'file', 'inputs', 'requests', 'path', 'paths', 'run', 'sheets'];

function checkOutputs(args: Record<string, unknown>): void {
  const filesIn = (names: string[]) =>
    names
      .flatMap((name) => args[name])
      .filter((path) => typeof path === 'string')
      .filter((path) => existsSync(path) && statSync(path).isFile());
  const outputs = filesIn(OUTPUTS);
  const both = outputs.length > 0 && filesIn(INPUTS).find((path) => outputs.some((out) => isSameFile(path, out)));
  if (both) throw new UsageError(`${both} is one of this command's inputs, so it cannot be its output too.`);
}

/** Makes a command whose arguments are typed from its flags. */
export function command<const F extends Flags, const P extends Flags>(spec: Command<F, P>): CommandModule {
  const { usage, describe, positionals = {} as Flags, flags = {} as Flags, examples = [] } = spec;
  return {
    command: usage,
    describe,
    builder(parser) {
      for (const [name, { describe: about, array }] of Object.entries(positionals))
        parser.positional(name, { type: 'string', describe: about, array });
      return parser.options(flags).example(examples);
    },
    handler(args) {
      for (const [name, { array, type }] of Object.entries(flags)) {
        if (!array && Array.isArray(args[name])) throw new UsageError(`--${name} may be given only once.`);
        if (type === 'number' && Number.isNaN(args[name])) throw new UsageError(`--${name} takes a number.`);
        if (args[name] === '') throw new UsageError(`--${name} may not be empty.`);
      }
      const [unread] = args._.slice(args._.indexOf(usage.split(' ')[0] as string) + 1);
      if (unread !== undefined)
        throw new UsageError(`${unread} comes after --, where nothing is read. Write ./${unread}.`);
      checkOutputs(args);
      return spec.run(args as unknown as InferredOptionTypes<F> & InferredOptionTypes<P>);
    },
  };
}

export const text = (describe: string) => ({ type: 'string', requiresArg: true, describe }) as const;
export const needed = (describe: string) => ({ ...text(describe), demandOption: true }) as const;
export const number = (describe: string) => ({ type: 'number', requiresArg: true, describe }) as const;
export const toggle = (describe: string) => ({ type: 'boolean', describe }) as const;
/** Takes every word up to the next flag. */
export const list = (describe: string) => ({ ...text(describe), array: true }) as const;
export const neededList = (describe: string) => ({ ...list(describe), demandOption: true }) as const;
/** Takes one word each time that it is given. */
export const repeated = (describe: string) => ({ ...list(describe), nargs: 1 }) as const;

export const KEY_FLAG = { key: text('The signing key. The default is your own, made on first use') } as const;

/** For the commands that seal evidence. */
export const SIGNER_FLAGS = {
  ...KEY_FLAG,
  witnessed: toggle("State that you ran the agent, with no way for it to reach the key, the seeds or the game's state"),
  name: text("The agent's name"),
  model: text('The model that played'),
  harness: text('The harness around it'),
  hardware: text('The machine that it ran on'),
} as const;

export const REVEAL_FLAG = { reveal: toggle('Give failures in full, though they could name a held-out game') } as const;

export const ENGINE_FLAGS = {
  python: text("The Python that has other benchmarks' modules (default: python3, or python on Windows)"),
  engine: repeated('An engine in another process, as NAME=COMMAND'),
  'engine-timeout': number('How many seconds such an engine has for each line or frame'),
} as const;

/** For the commands that judge evidence. */
export const JUDGE_FLAGS = {
  rubric: text("A built-in rubric's name or a frozen rubric's file, in place of the run's own"),
  trust: text('The file of trusted keys and rubrics'),
  'require-trusted': toggle('Reject a run unless the trust file lists its signers'),
  ...ENGINE_FLAGS,
} as const;

export function engineOptions(args: InferredOptionTypes<typeof ENGINE_FLAGS>) {
  const pairs = (args.engine ?? []).map((pair) => {
    const [, name, run] = /^([^=\s]+)=(.*\S.*)$/s.exec(pair) ?? [];
    if (!name || !run) throw new UsageError(`--engine takes NAME=COMMAND, and "${pair}" is not that.`);
    return [name, run] as const;
  });
  const engineTimeout = args['engine-timeout'];
  if (engineTimeout !== undefined && engineTimeout <= 0) throw new UsageError('--engine-timeout must be above 0.');
  return { python: args.python, engines: Object.fromEntries(pairs), engineTimeout };
}

export function judgeOptions(args: InferredOptionTypes<typeof JUDGE_FLAGS>) {
  return { ...engineOptions(args), rubric: args.rubric, trust: args.trust, requireTrusted: args['require-trusted'] };
}
