import type { Json } from './json.js';

export type Outcome = 'won' | 'lost' | 'finished' | 'unfinished';

/** `rgb` is over the raw bytes of a frame, and `flat` over a canonical form that is quicker for flat colours. */
export type FrameDigest = 'rgb' | 'flat';

/** An action at tick t is applied after t updates, and first shows in frame t + 1. Only its engine reads it. */
export interface Input {
  tick: number;
  action: string;
}

/** RGB, 8 bits each, top row first, no padding. */
export interface Frame {
  width: number;
  height: number;
  rgb: Uint8Array;
}

/** A picture of at most 10,000 pixels across, as the canonical form of each band, which the `flat` digest hashes. */
export interface FlatPicture {
  width: number;
  height: number;
  bands: readonly Uint8Array[];
}

export interface ReplayRequest {
  game: string;
  /** The version that was played. An engine that lacks it plays its own, and its result says so. */
  version?: string;
  seed: string | null;
  /** The game's time limit. */
  limitTicks: number;
  options: Record<string, unknown>;
  inputs: Input[];
  /** The replay stops here, or where the game ends, whichever is first. */
  ticks: number;
}

/** What a replay should produce beside its outcome. With neither, an engine need draw nothing. */
export interface ReplayWants {
  digests?: FrameDigest;
  /** The digests that were recorded. The replay may stop at any tick from the first frame that differs. */
  expected?: readonly string[];
  /**
   * The SHA-256 of each frame's recorded PNG, or null. An engine that draws that very file may give it in place of the
   * frame's digest, and then nobody need decode it.
   */
  files?: readonly (string | null)[];
  /** Frames `from` to `to` inclusive, in steps of `every`. `each` may not keep the frame's bytes once it returns. */
  frames?: { from: number; to: number; every?: number; each(tick: number, frame: Frame): void | Promise<void> };
  /** Use a process that has replayed nothing yet. */
  fresh?: boolean;
}

export interface ReplayResult {
  /** The version of the game that was played. */
  version: string;
  outcome: Outcome;
  /** From 0 to 1, or null where the engine has no such scale. */
  score: number | null;
  /** The number of updates made. */
  ticks: number;
  /** 64 hex digits for each frame, from tick 0. Absent where they were not wanted or the engine draws nothing. */
  digests?: string[];
  /** Whatever else the engine reports, for the checks of its own format. */
  details?: Json;
}

/** For an engine that does not state its own rate, as the engine protocol cannot. */
export const DEFAULT_TICKS_PER_SECOND = 60;

export interface Engine {
  /** How many ticks make a second of game time. */
  ticksPerSecond: number;
  /** Only for the engine whose games a page can play for itself: the digest by which it checks what it draws. */
  digestInPage?: FrameDigest;
  /** The action that does nothing, where every step takes one. It is not counted as an input. */
  idleAction?: string;
  /**
   * Plays a whole episode again.
   * @throws EvidenceError for an input that the game does not take, and UnscoredError for any fault of the engine.
   */
  replay(request: ReplayRequest, wants: ReplayWants): Promise<ReplayResult>;
  /** Ends its processes. */
  close(): Promise<void>;
}

/** What the operator chose. Evidence never supplies any of it. */
export interface EngineSettings {
  python: string;
  /** Shell commands, by the name of the engine that each is. */
  commands: Record<string, string>;
  /** How long an engine in another process has for each line or frame. */
  timeoutSeconds?: number;
}

/** One game in play, in this process. */
export interface Session {
  /** The number of updates made. */
  readonly tick: number;
  /** `unfinished` while the game goes on. */
  readonly outcome: Outcome;
  /** From 0 to 1. */
  readonly score: number;
  /** Applies an action before the next update. @throws for an action that the game does not take. */
  act(action: string): void;
  /** Makes one update. */
  step(): void;
  /** The picture after `tick` updates. Its bytes may be reused by the next call. */
  frame(): Frame;
  /** The digest of `frame()` under the engine's `frameDigest`, where there is a quicker way than from its pixels. */
  digest?(): string;
  /** `frame()` in flat form, where that is quicker than its pixels. The bytes of a band are never reused. */
  flat?(): FlatPicture;
  /** The actions that the game's own solver takes now, given that it acts again in `ticksPerTurn` ticks. */
  solve?(ticksPerTurn: number): string[];
  /** Whatever else the engine reports at the end. */
  details?(): Json;
}

export interface GameInfo {
  version: string;
  title: string;
  /** What an agent is told about the goal and the controls. */
  brief: string;
  tags: string[];
  /** The names of its actions, for a game that takes one index a step and not the keyboard and pointer. */
  actions?: string[];
}

/** An engine in TypeScript. It can be recorded as well as replayed. */
export interface LiveEngine {
  name: string;
  frameDigest: FrameDigest;
  /** Whether its games are those that the viewer's script holds. */
  playsInPage?: boolean;
  games: Readonly<Record<string, GameInfo>>;
  /** The versions that `games` has replaced, by name, so that their rubrics and runs still play. */
  earlierGames?: Readonly<Record<string, readonly GameInfo[]>>;
  /** `version` is the current one unless it is given. @throws for a game or a seed that it does not have. */
  start(game: string, seed: string, limitTicks: number, version?: string): Session;
}

/** Only a built-in engine states its rate: a user's is verified through the engine protocol. */
export type RatedLiveEngine = LiveEngine & { ticksPerSecond?: number };

/** An engine that comes with tickproof. Each part is loaded on first use. */
export interface BuiltInEngine {
  /** Its games in TypeScript, which can be recorded too. */
  live?(): Promise<RatedLiveEngine>;
  /** How it replays, where that is not by `live` alone. */
  open?(settings: EngineSettings): Promise<Engine>;
}

/** A game at a version, or at its current one where there is no such version. */
export function findGame<Game extends GameInfo>(
  engine: { games: Readonly<Record<string, Game>>; earlierGames?: Readonly<Record<string, readonly Game[]>> },
  name: string,
  version?: string,
): Game | undefined {
  if (!Object.hasOwn(engine.games, name)) return undefined;
  return engine.earlierGames?.[name]?.find((game) => game.version === version) ?? engine.games[name];
}
