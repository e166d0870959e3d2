import { isDeepStrictEqual } from 'node:util';
import { isSeed } from '../../model/cell.js';
import { EvidenceError } from '../../model/errors.js';
import type { Files } from '../../model/files.js';
import { type MinigamesConfig, validate } from '../../model/generated/minigames-config.js';
import { decodeText, parseJson } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import type { Problem } from '../../model/problems.js';
import { readCommand } from './command.js';
import { maskLaunch } from './credentials.js';
import { CONFIG } from './layout.js';

export interface Settings {
  /** With its credentials masked. Nothing else sees them, so a masked copy is checked exactly as the original is. */
  config: MinigamesConfig;
  /** Whether the file itself holds any. */
  holdsCredentials: boolean;
  seed: string;
  problems: Problem[];
}

const COMPARED = ['image', 'agent', 'engine', 'pace', 'games', 'idle_timeout', 'total_timeout', 'record'] as const;

/** Python takes `inf` and `nan` as timeouts that never pass, and writes them as words that JSON does not have. */
const ENDLESS = /("(?:idle|total)_timeout"\s*:\s*)(?:Infinity|NaN)/g;

function* contradictions(config: MinigamesConfig): Generator<string> {
  const asked = readCommand(config.command);
  for (const field of COMPARED) {
    if (asked[field] === undefined || isDeepStrictEqual(asked[field], config[field])) continue;
    const [says, gives] = [config[field], asked[field]].map((value) => JSON.stringify(value).slice(0, 200));
    yield `"${field}" is ${says}, and its command gives ${gives}`;
  }
  if (config.pace.startsWith('clock') && (config.idle_timeout !== null || config.total_timeout !== null))
    yield 'it has a timeout, which a run on a clock never has';
}

/** @throws EvidenceError where `config.json` cannot be read, or does not tell the seed. */
export function readSettings(files: Files): Settings {
  const text = decodeText(files.read(CONFIG, LIMITS.lineBytes), CONFIG);
  const typed = parseJson(text.replace(ENDLESS, '$1null'), validate, CONFIG);
  const config = { ...typed, ...maskLaunch(typed) };
  const { seed } = readCommand(config.command);
  if (seed === null || !isSeed(seed)) {
    const message = `${CONFIG}: the --seed in its command is not a whole number from 0 to 2^64 - 1.`;
    throw new EvidenceError('malformed', message, { file: CONFIG });
  }
  const problems = [...contradictions(config)].map(
    (cause): Problem => ({ code: 'inconsistent', message: `${CONFIG} contradicts itself: ${cause}.`, file: CONFIG }),
  );
  return { config, holdsCredentials: !isDeepStrictEqual(config, typed), seed, problems };
}
