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
  /** Whose `X-Forwarded-For` is believed. */
  proxies: z
    .array(z.union([z.enum(['loopback', 'uniquelocal']), z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()]))
    .refine((all) => !all.some((each) => each.endsWith('/0')), 'Not every address can be a proxy')
    .default(['loopback', 'uniquelocal']),
  /** The site's name. */
  title: z.string().min(1).max(100).optional(),
  limits: z
    .strictObject({
      /** These three hold for each entrant. */
      requestsPerMinute: limit(600),
      attemptsPerDay: limit(10),
      openEpisodes: limit(4),
      /** So do these three. */
      submissionsPerDay: limit(20),
      bundleBytes: limit(1024 ** 3),
      openDisputes: limit(10),
      /** Those that no admitted key signed, from one address to one server. */
      addressRequestsPerMinute: limit(600),
      /** How many episodes one server hosts at once. */
      serverEpisodes: limit(64),
      /** How long a player may take over one answer and, in tick mode, over one episode. */
      answerSeconds: limit(600),
      episodeSeconds: limit(6 * 3600),
      /** An attempt is forfeited once it has been open for this long, or has had nothing in play for this long in all. */
      attemptSeconds: limit(24 * 3600),
      abandonSeconds: limit(6 * 3600),
      /** How long a client may take to send a request's head or its JSON, or to start an episode that it has opened. */
      silentSeconds: limit(10),
    })
    .prefault({}),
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
