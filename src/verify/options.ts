import type { Policy } from '../grade/sheet.js';
import type { EngineSettings } from '../model/engine.js';
import { UsageError } from '../model/errors.js';
import { loadRubric } from '../rubric/find.js';
import { readPrices } from '../rubric/prices.js';
import { readTrust } from '../sign/trust.js';
import { VERSION } from '../system/home.js';
import { readReviews } from './read-reviews.js';

export interface EngineOptions {
  /** The Python that has other benchmarks' modules. The default is `python3`. */
  python?: string;
  /** A command for each engine in another process, by its name. */
  engines?: Record<string, string>;
  /** How many seconds such an engine has for each line or frame. */
  engineTimeout?: number;
}

export interface VerifyOptions extends EngineOptions {
  /** A built-in rubric's name, or a frozen rubric's file. The default is the built-in one that the run names. */
  rubric?: string;
  /** A trust file. */
  trust?: string;
  /** Reject a run unless the trust file lists everyone who sealed it. */
  requireTrusted?: boolean;
  /** A folder of signed reviews. */
  reviews?: string;
  /** A price table's file, in place of the rubric's own. */
  prices?: string;
  /** Show held-out games. */
  reveal?: boolean;
  /** How many episodes to check at once. The default is one for each core. */
  jobs?: number;
  /** The URL of a Redis server. Workers then check the episodes, with their own engines. */
  queue?: string;
  onNotice?(notice: string): void;
  /** Counts episodes. `total` may grow as more runs are read. */
  onProgress?(done: number, total: number): void;
}

export function engineSettings({ python = 'python3', engines = {}, engineTimeout }: EngineOptions): EngineSettings {
  return { python, commands: engines, timeoutSeconds: engineTimeout };
}

/** Reads the operator's files. `rubric` is null where each run names its own. @throws UsageError */
export function readPolicy(options: VerifyOptions): Policy {
  const { requireTrusted = false } = options;
  if (requireTrusted && options.trust === undefined) throw new UsageError('--require-trusted needs a --trust file.');
  const trust = options.trust === undefined ? null : readTrust(options.trust);
  const rubric = options.rubric === undefined ? null : loadRubric(options.rubric);
  const reviews = options.reviews === undefined ? [] : readReviews(options.reviews, trust);
  if (options.reviews !== undefined && reviews.length === 0)
    options.onNotice?.(`There is no review in ${options.reviews}.`);
  const prices = options.prices === undefined ? null : readPrices(options.prices);
  return { rubric, prices, trust, requireTrusted, reviews, version: VERSION };
}
