import { z } from 'zod';
import { messageOf, UsageError } from '../model/errors.js';
import { decodeText } from '../model/json.js';
import { readUserFile } from '../system/user-file.js';

const limit = (usual: number) => z.int().positive().default(usual);

const SETTINGS = z.strictObject({
  /** The address at which entrants reach the league. With it, a request that was signed for another is refused. */
  url: z.url({ protocol: /^https?$/ }).optional(),
  db: z.string().optional(),
  store: z.string().optional(),
  /** Each holds for one entrant. */
  limits: z.strictObject({ requestsPerMinute: limit(600) }).prefault({}),
});

/** A league's `league.json`. */
export type Settings = z.infer<typeof SETTINGS>;

export const defaultSettings = (): Settings => SETTINGS.parse({});

/** @throws UsageError, naming the file and the cause. */
export function readSettings(file: string): Settings {
  const text = decodeText(readUserFile(file), file);
  try {
    return SETTINGS.parse(JSON.parse(text));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error).replace(/\s+/g, ' ') : messageOf(error);
    throw new UsageError(`Cannot use ${file}: ${cause}.`, { cause: error });
  }
}
