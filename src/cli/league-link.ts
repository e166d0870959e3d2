import { UsageError } from '../model/errors.js';
import { KEY_FLAG, needed } from './flags.js';
import { notice } from './output.js';

export const LEAGUE_FLAGS = { league: needed("The league's URL"), ...KEY_FLAG } as const;

export async function linkTo(league: string, key: string | undefined) {
  const [{ findLeague }, { loadKey }] = await Promise.all([
    import('../record/league/client.js'),
    import('../sign/keys.js'),
  ]);
  return findLeague(league, loadKey(key, notice));
}

/** For the flags whose part the league plays. */
export function refuseWithLeague(args: Record<string, unknown>, flags: string[]): void {
  const stray = flags.find((flag) => args[flag] !== undefined);
  if (stray) throw new UsageError(`--${stray} does not go with --league, which has its own.`);
}
