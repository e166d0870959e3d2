// The league's end of a connection: it turns a player's messages into calls on the session, and only ever in turn.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Frame } from '../../model/engine.js';
import type { Ending } from '../../model/generated/episode.js';
import { checkChoice, type Reply } from '../../record/connections/connection.js';
import type { PlayerMessage } from '../../record/league/protocol.js';
import { type Observation, type PlaySession, playerFault } from '../../record/session.js';
import type { Outbox } from './outbox.js';

export interface Driver {
  /** Settles only if the session fails, or once it has ended. */
  run(): Promise<void>;
  /** A new connection has started. */
  greet(): void;
  /** Settles when the message has been dealt with. `taken` is its count. */
  hear(message: PlayerMessage, taken: number): void | Promise<void>;
  fail(fault: Ending): void;
}

const MOST_WANTED = 8;
/** The wait for the same picture again, in a game that waits. */
const REPEAT_MS = 16;

/**
 * Each picture follows the last reply without being asked for, and its time runs from then whether or not anyone is
 * connected. So a player can think nowhere but in a timed response.
 */
export function askingDriver(session: PlaySession, outbox: Outbox): Driver {
  let asked: { observation: Observation; answer(reply: Reply): void } | undefined;
  let fault: Ending | undefined;
  const show = ({ tick, nonce, frame }: Observation) => void outbox.show({ tick, nonce }, frame);

  function fail(why: Ending): void {
    fault ??= why;
    asked?.answer({ fault });
  }

  return {
    async run() {
      for (;;) {
        // The wait for the database is no part of the player's time.
        await outbox.stored();
        const observation = await session.observe();
        if (!observation) return;
        const reply = await new Promise<Reply>((answer) => {
          if (fault) return answer({ fault });
          asked = { observation, answer };
          show(observation);
        });
        asked = undefined;
        if ('fault' in reply) return session.fail(reply.fault);
        session.act(reply.actions);
        await session.advance();
      }
    },
    // While a question is open, observing again gives the picture as it is now, under the same nonce and start.
    greet() {
      const question = asked;
      if (question)
        void session.observe().then(
          (now) => now && asked === question && show(now),
          () => {},
        );
    },
    hear(message) {
      if (message.type === 'fail' || message.type === 'leave') fail(playerFault(message.how, message.cause));
      if (message.type !== 'reply' || message.nonce !== asked?.observation.nonce) return;
      const { action, actions } = message;
      asked.answer(
        checkChoice(action !== undefined && actions ? null : (action ?? actions), asked.observation.actions),
      );
    },
    fail,
  };
}

/** Inputs come at any moment. A picture is sent for each `observe`, and for each `watch` once the game has moved. */
export function followingDriver(session: PlaySession, outbox: Outbox): Driver {
  const inOrder = pLimit(1);
  let wanted = 0;
  let isUnshown = false;
  let stopWatching: (() => void) | undefined;

  function moved(frame: Frame, tick: number): void {
    isUnshown = wanted === 0;
    if (isUnshown) return;
    wanted--;
    void outbox.show({ tick }, frame);
  }

  async function watch(): Promise<void> {
    wanted = Math.min(wanted + 1, MOST_WANTED);
    stopWatching ??= session.watch(moved);
    const missed = isUnshown && (await session.observe());
    if (missed) moved(missed.frame, missed.tick);
  }

  let shownTick: number | undefined;
  async function observe(taken: number): Promise<void> {
    let observation = await session.observe();
    // However fast a player asks, it gets one picture a tick, or in a game that waits about as many as on a clock.
    if (observation && observation.tick === shownTick) {
      await (observation.pace.startsWith('clock:') ? session.advance() : sleep(REPEAT_MS));
      observation = await session.observe();
    }
    shownTick = observation?.tick;
    if (observation) await outbox.show({ tick: observation.tick, taken }, observation.frame);
  }

  async function obey(message: PlayerMessage, taken: number): Promise<void> {
    if (message.type === 'act') return session.act(message.actions);
    if (message.type === 'fail' || message.type === 'leave') {
      return session[message.type](playerFault(message.how, message.cause));
    }
    if (message.type === 'observe') await observe(taken);
    if (message.type === 'advance') await session.advance().then(() => outbox.say({ type: 'advanced', taken }));
    // Other episodes share this thread.
    await nextTurn();
  }

  return {
    run: async () => void (await session.ended),
    greet() {
      stopWatching?.();
      stopWatching = undefined;
      wanted = 0;
    },
    hear: (message, taken) => (message.type === 'watch' ? watch() : inOrder(obey, message, taken)),
    fail: (fault) => session.fail(fault),
  };
}

/** Lets a game that waits run to its end with no input, as fast as it can. */
export async function playIdle(session: PlaySession): Promise<void> {
  let isOver = false;
  const end = () => {
    isOver = true;
  };
  session.ended.then(end, end);
  while (!isOver) {
    for (const until = performance.now() + 2; !isOver && performance.now() < until; ) await session.advance();
    await nextTurn();
  }
}
