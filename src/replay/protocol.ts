import type { ReplayRequest, ReplayResult, ReplayWants } from '../model/engine.js';
import { EvidenceError, messageOf, type ProblemError, UnscoredError } from '../model/errors.js';
import { type EngineRefusal, type EngineReply, type EngineResult, validate } from '../model/generated/engine-reply.js';
import type { EngineRequest } from '../model/generated/engine-request.js';
import { parseJson } from '../model/json.js';
import { LIMITS } from '../model/limits.js';
import { type EngineChild, engineFailure } from './engine-child.js';
import { digestFrame } from './frame-digest.js';

export const ENGINE_PROTOCOL = 'tickproof-engine/1';

/** Launchers such as `npm run` print a few lines before the engine itself can keep its output clean. */
const BANNER_LINES = 100;

/** A process that has said hello. */
export interface ReadyEngine {
  name: string;
  child: EngineChild;
  /** The kinds of digest that it computes itself. */
  digests: string[];
}

function breach(name: string, cause: string): UnscoredError {
  return engineFailure(name, `broke the protocol: ${cause}`);
}

function parseReply(name: string, line: string): EngineReply {
  try {
    return parseJson(line, validate, 'a line of its output');
  } catch (error) {
    throw breach(name, messageOf(error));
  }
}

function toProblem({ code, message, tick }: EngineRefusal): ProblemError {
  const place = tick === undefined ? {} : { tick };
  return code === 'bad-input' ? new EvidenceError(code, message, place) : new UnscoredError(code, message, place);
}

export async function readHello(name: string, child: EngineChild): Promise<ReadyEngine> {
  for (let lines = 0; lines < BANNER_LINES; lines++) {
    const line = (await child.line()).trim();
    if (!line.startsWith('{')) continue;
    const hello = parseReply(name, line);
    if (hello.type !== 'hello') break;
    if (hello.protocol === ENGINE_PROTOCOL) return { name, child, digests: hello.digests ?? [] };
    const message = `The ${name} engine speaks another protocol than ${ENGINE_PROTOCOL}.`;
    throw new UnscoredError('engine-version', message);
  }
  throw breach(name, 'it did not begin with its hello.');
}

/** Where the engine cannot compute the digests, it is asked for every frame. */
function wireRequest({ digests: offered }: ReadyEngine, request: ReplayRequest, wants: ReplayWants): EngineRequest {
  const { game, seed, limitTicks, options, inputs, ticks } = request;
  const episode = { game, seed, limitTicks, options, inputs, ticks };
  const { digests = null, frames } = wants;
  if (digests && !offered.includes(digests))
    return { ...episode, digests: null, frames: { from: 0, to: ticks, every: 1 } };
  const range = frames && { from: frames.from, to: Math.min(frames.to, ticks), every: frames.every ?? 1 };
  return { ...episode, digests, frames: range ?? null };
}

function isWanted(tick: number, { from, to, every = 1 }: NonNullable<ReplayWants['frames']>): boolean {
  return tick >= from && tick <= to && (tick - from) % every === 0;
}

function checkResult(name: string, asked: EngineRequest, reply: EngineResult, hashedHere: string[]): ReplayResult {
  const { version, outcome, score, ticks } = reply;
  const digests = (asked.digests ? reply.digests : hashedHere) ?? [];
  if (ticks > asked.ticks) throw breach(name, 'it played more ticks than it was asked for.');
  if (digests.length > ticks + 1) throw breach(name, 'it gave more frames than it played.');
  const details = reply.details as ReplayResult['details'];
  return {
    version,
    outcome,
    score,
    ticks,
    ...(digests.length > 0 && { digests }),
    ...(details !== undefined && { details }),
  };
}

/**
 * One request and its replies. An engine's own refusal is returned, since the process is still in step.
 * After anything that is thrown, it is not.
 */
export async function requestReplay(
  engine: ReadyEngine,
  request: ReplayRequest,
  wants: ReplayWants,
): Promise<ReplayResult | ProblemError> {
  const { name, child } = engine;
  const asked = wireRequest(engine, request, wants);
  child.send(JSON.stringify(asked));
  const hashedHere: string[] = [];
  for (let due = asked.frames?.from ?? 0; ; due += asked.frames?.every ?? 1) {
    const reply = parseReply(name, await child.line());
    if (reply.type === 'result') return checkResult(name, asked, reply, hashedHere);
    if (reply.type === 'error') return toProblem(reply);
    if (reply.type === 'hello') throw breach(name, 'it said hello twice.');

    const { tick, width, height } = reply;
    if (!asked.frames || tick !== due || tick > asked.frames.to)
      throw breach(name, `it sent frame ${tick}, which was not the next one asked for.`);
    if (width * height > LIMITS.framePixels)
      throw breach(name, `it sent a frame of more than ${LIMITS.framePixels} pixels.`);
    const frame = { width, height, rgb: await child.bytes(width * height * 3) };
    if (wants.digests && !asked.digests) hashedHere.push(digestFrame(wants.digests, frame));
    if (wants.frames && isWanted(tick, wants.frames)) await wants.frames.each(tick, frame);
  }
}
