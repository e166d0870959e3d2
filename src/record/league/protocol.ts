// What a league and a player say to each other. docs/reference/league-protocol.md describes it for other clients.
import { z } from 'zod';
import type { Ending } from '../../model/generated/episode.js';
import type { RecordedEpisode } from '../episode.js';
import type { Briefing } from '../session.js';

const LABEL = z.string().regex(/^\P{Cs}{1,300}$/u);

export const ATTEMPT_REQUEST = z.strictObject({
  /** Chosen by the client, so that asking twice starts one attempt. */
  token: z.string().regex(/^[0-9a-f]{32}$/),
  agent: z.strictObject({
    name: LABEL,
    model: LABEL.optional(),
    harness: LABEL.optional(),
    hardware: LABEL.optional(),
  }),
  rubric: LABEL.optional(),
  pace: z.string().max(20).optional(),
  timing: z.enum(['responses', 'episode']).default('responses'),
  origin: z.enum(['live', 'human']).default('live'),
});
export type AttemptRequest = z.infer<typeof ATTEMPT_REQUEST>;

/** An attempt as its entrant sees it. It has no seed, and only the alias of a held-out game. */
export interface AttemptView extends Pick<AttemptRequest, 'agent' | 'timing' | 'origin'> {
  id: string;
  number: number;
  state: 'open' | 'closing' | 'verifying' | 'verified';
  isForfeited: boolean;
  /** The league cannot host one of its episodes. Its time stands still, and its entrant may start another. */
  isPostponed: boolean;
  rubric: { name: string; digest: string };
  pace: string;
  hasHeldOut: boolean;
  receipt: string;
  episodes: { game: string; result: RecordedEpisode | null }[];
}

/** A player can own up to these. Any other ending would leave its episode unscored, or is the referee's to find. */
export const PLAYER_FAULTS = ['agent-exited', 'agent-crashed', 'protocol-error'] as const;

/** A sealed cause may not be empty. */
const CAUSE = z
  .string()
  .optional()
  .transform((cause) => cause?.trim() || 'It gave no cause.');

const ACTIONS = z.array(z.string());

export const PLAYER_MESSAGE = z.discriminatedUnion('type', [
  z.object({ type: z.literal('start'), pictures: z.enum(['whole', 'changes']).default('whole') }),
  z.object({ type: z.literal('reply'), nonce: z.string(), actions: ACTIONS.optional(), action: z.int().optional() }),
  z.object({ type: z.literal('act'), actions: ACTIONS }),
  z.object({ type: z.enum(['advance', 'observe', 'watch', 'finish']) }),
  z.object({ type: z.enum(['fail', 'leave']), how: z.enum(PLAYER_FAULTS), cause: CAUSE }),
  z.object({ type: z.literal('requests'), lines: z.string() }),
]);
export type PlayerMessage = z.infer<typeof PLAYER_MESSAGE>;

/** The messages that `taken` does not count, since each is about one connection. */
export const isCounted = ({ type }: PlayerMessage) => type !== 'start' && type !== 'watch' && type !== 'finish';

/** The first line of a binary message. A PNG follows it. */
export interface PictureHead {
  type: 'picture';
  tick: number;
  /** Where responses are timed: what the reply must repeat. */
  nonce?: string;
  /** In answer to `observe`: its count. */
  taken?: number;
  /** Where the PNG has only the rows that changed: the first of each band of them, and how many it has. */
  rows?: [first: number, count: number][];
}

export type LeagueMessage =
  /** `hosting` changes when the episode goes on from its log, and `taken` then counts from 0 again. */
  | { type: 'ready'; briefing: Briefing; hosting: string; taken: number }
  | { type: 'advanced'; taken: number }
  | { type: 'over'; ended: Ending }
  | { type: 'result'; result: RecordedEpisode };

export const CLOSE = {
  done: 1000,
  /** The client broke a rule or a limit. Its episode goes on. */
  refused: 1008,
  /** The episode is safe in its log, and goes on at the next connection. */
  restarting: 1012,
  silent: 4000,
  replaced: 4001,
} as const;

/** What one connection may send. */
export const SOCKET_LIMITS = { messageBytes: 64 * 1024, bytesPerSecond: 256 * 1024, messagesPerSecond: 2000 } as const;

/** How often a league pings, so that proxies keep a quiet connection and a client can tell a dead one. */
export const PING_MS = 5000;
