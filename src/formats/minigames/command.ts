/** The runner's flags that leave a trace elsewhere in the evidence. */
const FLAGS = [
  '--run-agent',
  '--engine',
  '--clock',
  '--ticks',
  '--seed',
  '--games',
  '--idle-timeout',
  '--total-timeout',
  '--record',
] as const;

type Flag = (typeof FLAGS)[number];

/** What a command line asks for. A setting is undefined where it is left to a default that the evidence does not show. */
export interface Asked {
  image: string | undefined;
  agent: string | undefined;
  engine: string | undefined;
  pace: string;
  /** Null where it is not a whole number. */
  seed: string | null;
  games: string[] | undefined;
  idle_timeout: number | undefined;
  total_timeout: number | undefined;
  record: boolean;
}

/** Python's argparse takes any prefix of a flag. One that fits several flags stops the runner before it writes. */
function flagNamed(name: string): Flag | undefined {
  const fitting = FLAGS.filter((flag) => flag.startsWith(name));
  return fitting.length === 1 ? fitting[0] : undefined;
}

/** To argparse, a negative number and anything with a space in it are values. */
function looksLikeFlag(word: string): boolean {
  return /^-[^\d.]/.test(word) && !word.includes(' ');
}

/** Each flag's values, in the order in which they were last given. */
function parseFlags(command: readonly string[]): Map<Flag, string[]> {
  const given = new Map<Flag, string[]>();
  let values: string[] = [];
  for (const word of command) {
    const [, name = '', attached] = /^(--[a-z-]+)(?:=(.*))?$/s.exec(word) ?? [];
    const flag = flagNamed(name);
    if (flag) {
      values = [];
      given.delete(flag);
      given.set(flag, attached === undefined ? values : [attached]);
    } else if (looksLikeFlag(word)) values = [];
    else values.push(word);
  }
  return given;
}

/** As Python's `int` reads it, with a sign, zeros in front or underscores. */
function wholeNumber(text: string): string | null {
  const [, sign = '', digits] = /^([+-]?)(\d(?:_?\d){0,99})$/.exec(text.trim()) ?? [];
  return digits === undefined ? null : String(BigInt(sign + digits.replaceAll('_', '')));
}

function seconds(text: string | undefined): number | undefined {
  const value = Number(text?.replaceAll('_', ''));
  return value > 0 && Number.isFinite(value) ? value : undefined;
}

export function readCommand(command: readonly string[]): Asked {
  const given = parseFlags(command);
  const first = (flag: Flag) => given.get(flag)?.[0];
  const paceFlag = [...given.keys()].findLast((flag) => flag === '--ticks' || flag === '--clock');
  const isTicks = paceFlag === '--ticks';
  const games = given.get('--games');
  return {
    image: first('--run-agent'),
    agent: given.get('--run-agent')?.[1],
    engine: first('--engine'),
    pace: isTicks ? `ticks:${wholeNumber(first('--ticks') ?? '1')}` : `clock:${wholeNumber(first('--clock') ?? '60')}`,
    seed: wholeNumber(first('--seed') ?? '0'),
    games: games && [...new Set(games)],
    idle_timeout: isTicks ? seconds(first('--idle-timeout')) : undefined,
    total_timeout: isTicks ? seconds(first('--total-timeout')) : undefined,
    record: given.has('--record'),
  };
}
