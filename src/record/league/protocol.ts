// What a league and a player say to each other. docs/reference/league-protocol.md describes it for other clients.
import type { Ending } from '../../model/generated/episode.js';
import type { RecordedEpisode } from '../episode.js';
import type { Briefing } from '../session.js';

export interface AttemptRequest {
  /** Chosen by the client, so that asking twice starts one attempt. */
  token: string;
  agent: { name: string; model?: string; harness?: string; hardware?: string };
  rubric?: string;
  pace?: string;
  timing: 'responses' | 'episode';
  origin: 'live' | 'human';
}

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

export type PlayerMessage =
  | { type: 'start'; pictures: 'whole' | 'changes' }
  | { type: 'reply'; nonce: string; actions?: string[]; action?: number }
  | { type: 'act'; actions: string[] }
  | { type: 'advance' | 'observe' | 'watch' | 'finish' }
  | { type: 'fail' | 'leave'; how: (typeof PLAYER_FAULTS)[number]; cause: string }
  | { type: 'requests'; lines: string };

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
