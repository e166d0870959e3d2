import type { Policy } from '../grade/sheet.js';
import type { EngineSettings } from '../model/engine.js';
import { UsageError } from '../model/errors.js';
import { validate as isPrices, type Prices } from '../model/generated/prices.js';
import { loadRubric } from '../rubric/find.js';
import type { RubricSource } from '../rubric/source.js';
import { readTrust, type TrustSource } from '../sign/trust.js';
import { VERSION } from '../system/home.js';
import { DEFAULT_PYTHON } from '../system/platform.js';
import { readGiven } from '../system/user-file.js';
import type { QueueKeySource } from './queue/key.js';
import { type ReviewSource, readReviews } from './read-reviews.js';

export interface EngineOptions {
  /** The Python that has other benchmarks' modules. The default is `python3`, or `python` on Windows. */
  python?: string;
  /** A command for each engine in another process, by its name. */
  engines?: Record<string, string>;
  /** How many seconds such an engine has for each line or frame. */
  engineTimeout?: number;
}

export interface VerifyOptions extends EngineOptions {
  /** A built-in rubric's name, or a frozen rubric. The default is the built-in one that the run names. */
  rubric?: RubricSource;
  trust?: TrustSource;
  /** Reject a run unless the trust file lists everyone who sealed it. */
  requireTrusted?: boolean;
  /** A folder of signed reviews, or a list of them. */
  reviews?: string | readonly ReviewSource[];
  /** A price table or its file, in place of the rubric's own. */
  prices?: string | Prices;
  /** Show held-out games. */
  reveal?: boolean;
  /** How many episodes to check at once. The default is one for each core, or one where the work is short. */
  jobs?: number;
  /** The URL of a Redis server. Workers then check the episodes, with their own engines. */
  queue?: string;
  /** The secret that the workers share. The default is the user's own, which is made on first use. */
  queueKey?: QueueKeySource;
  onNotice?(notice: string): void;
  /** Counts episodes. `total` may grow as more runs are read. */
  onProgress?(done: number, total: number): void;
}

export function engineSettings({
  python = DEFAULT_PYTHON,
  engines = {},
  engineTimeout,
}: EngineOptions): EngineSettings {
  return { python, commands: engines, timeoutSeconds: engineTimeout };
}

/** Reads and checks what the operator gave. `rubric` is null where each run names its own. @throws UsageError */
export function readPolicy(options: VerifyOptions): Policy {
  const { requireTrusted = false } = options;
  if (requireTrusted && options.trust === undefined)
    throw new UsageError((option) => `${option('requireTrusted')} needs a ${option('trust')} file.`);
  const trust = options.trust === undefined ? null : readTrust(options.trust);
  const rubric = options.rubric === undefined ? null : loadRubric(options.rubric);
  const reviews = options.reviews === undefined ? [] : readReviews(options.reviews, trust);
  if (typeof options.reviews === 'string' && reviews.length === 0)
    options.onNotice?.(`There is no review in ${options.reviews}.`);
  const prices = options.prices === undefined ? null : readGiven(options.prices, isPrices, 'The price table');
  return { rubric, prices, trust, requireTrusted, reviews, version: VERSION };
}
