import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseInputs } from '../../../formats/input-log.js';
import { tickAt } from '../../../formats/native/clock.js';
import { type Decision, parseDecisions } from '../../../formats/native/decision-log.js';
import { DECISIONS, FRAMES, INPUTS, type LogName, TURNS } from '../../../formats/native/layout.js';
import { parseTurns, type Turn } from '../../../formats/native/turn-log.js';
import type { EpisodeWriter } from '../../../formats/native/write/episode-writer.js';
import type { Input } from '../../../model/engine.js';
import { UsageError } from '../../../model/errors.js';
import { turnTicks } from '../../../model/pace.js';
import type { TimeRules } from '../../referee.js';
import type { Timing } from '../../session.js';
import { MATCH_LOGS, type Match, type MatchLines } from './match.js';

/** How far an open episode got. It has decisions where responses are timed, and otherwise inputs and turns. */
export interface Past {
  decisions: Decision[];
  inputs: Input[];
  turns: Turn[];
  /** The last tick at which the picture changed. */
  tick: number;
}

type EpisodeFolder = Pick<EpisodeWriter, 'id' | 'folder'>;

function readLog({ folder }: EpisodeFolder, log: LogName): Buffer {
  const path = join(folder, log);
  return existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
}

export function readDecisions(episode: EpisodeFolder): Decision[] {
  return parseDecisions(readLog(episode, DECISIONS), `${episode.id}/${DECISIONS}`);
}

export function readInputs(episode: EpisodeFolder): Input[] {
  return parseInputs(readLog(episode, INPUTS), `${episode.id}/${INPUTS}`);
}

export function readPast(episode: EpisodeFolder, timing: Timing): Past {
  const lastFrames = readLog(episode, FRAMES).subarray(-100).toString();
  return {
    decisions: readDecisions(episode),
    inputs: timing === 'responses' ? [] : readInputs(episode),
    turns: parseTurns(readLog(episode, TURNS), `${episode.id}/${TURNS}`),
    tick: Number(/(\d+) \w+\n$/.exec(lastFrames)?.[1] ?? 0),
  };
}

/** Plays the past again, and goes on to the latest tick that the player may have seen. */
export function restore(match: Match, past: Past, { pace, timing }: TimeRules): void {
  const turn = turnTicks(pace);
  let decidedUs = 0;
  for (const decision of past.decisions) {
    const { reply, pauseUs = 0, responseUs = 0 } = decision;
    decidedUs += pauseUs + responseUs;
    match.note(decision);
    match.advanceTo(reply?.tick ?? (pace.mode === 'clock' ? tickAt(decidedUs, pace.n) : decision.tick));
    if (!reply) continue;
    match.act(reply.actions);
    match.advanceTo(reply.tick + turn);
  }
  for (const { tick, action } of past.inputs) {
    match.advanceTo(tick);
    match.act([action]);
  }
  // In tick mode the decisions account for every tick, so a later frame can only be an edit.
  if (timing === 'responses' && pace.mode === 'ticks') return;
  const reached = Math.max(past.tick, (past.inputs.at(-1)?.tick ?? -1) + 1, (past.turns.at(-1)?.tick ?? -1) + 1);
  match.advanceTo(Math.ceil(reached / turn) * turn);
}

/** Takes a match's lines from tick 0, and adds those that the logs lack. @throws UsageError if they hold any others. */
export function catchUp(writer: EpisodeWriter, lines: MatchLines): void {
  const logs = MATCH_LOGS.map((log) => ({ log, logged: readLog(writer, log).toString() }));
  const edited = logs.find(({ log, logged }) => !lines[log].startsWith(logged));
  if (edited) {
    const message = `Cannot go on with ${writer.id}: its ${edited.log} does not fit its other logs and the game.`;
    throw new UsageError(message, { code: 'conflict' });
  }
  for (const { log, logged } of logs) {
    if (log !== DECISIONS || lines[log] !== '') writer.append(log, lines[log].slice(logged.length));
  }
}
