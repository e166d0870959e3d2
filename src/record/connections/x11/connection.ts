import { type DesktopAction, formatAction } from '../../../model/actions.js';
import { messageOf, UsageError } from '../../../model/errors.js';
import type { Ending } from '../../../model/generated/episode.js';
import { within } from '../../../system/within.js';
import { connectTo } from '../../../system/x11.js';
import { requireXvfb, startXvfb, type XServer } from '../../../system/x11-server.js';
import type { Launch } from '../../agent/launch.js';
import { GRACE_MS } from '../../agent/process.js';
import { type Briefing, type PlaySession, playerFault } from '../../session.js';
import type { ConnectedAgent, Connection } from '../connection.js';
import { DIGIT_KEYS, type Manner, startWithTask } from '../task.js';
import { listen } from './events.js';
import { closeGate } from './gate.js';
import { openWindow } from './window.js';

const TURN_KEY = 'F1';
const PATIENCE_MS = 60_000;
/** An agent has no handshake, so the clock waits only this long for it to open the display. */
const HEAD_START_MS = 2000;

const TURNS =
  `Press ${TURN_KEY} to do that: the game takes what you did since the last ${TURN_KEY}, and the new picture follows within a moment. ` +
  `To hold a key or button, put it down, press ${TURN_KEY} as often as you need, and let it go. ` +
  `A click counts where the pointer is at ${TURN_KEY}, so press ${TURN_KEY} after each click, and between the steps of a drag.`;

function mannerFor(briefing: Briefing): Manner {
  const how = briefing.actions
    ? DIGIT_KEYS
    : 'Use the mouse and the keyboard. A key that is held down does not repeat.';
  return { via: 'x11', controls: `The screen is your X display, and has only the game on it. ${how}`, turns: TURNS };
}

/** `passTurn` is null for a game on a clock. */
async function relay(
  actions: AsyncIterable<DesktopAction>,
  session: PlaySession,
  passTurn: (() => Promise<void>) | null,
) {
  const waits = passTurn !== null;
  // A game that waits sees only where a run of moves ends, and a turn has a limit on its actions.
  let move: DesktopAction | undefined;
  for await (const action of actions) {
    if (waits && action.verb === 'move') {
      move = action;
      continue;
    }
    if (move) session.act([formatAction(move)]);
    move = undefined;
    if (!waits || !('key' in action) || action.key !== TURN_KEY) session.act([formatAction(action)]);
    else if (action.verb === 'down') await passTurn();
  }
}

async function setUp({ env }: XServer) {
  try {
    const connection = await connectTo(env.DISPLAY, PATIENCE_MS, env.XAUTHORITY);
    const closed = new Promise<void>((resolve) => connection.stream.once('close', () => resolve()));
    const show = openWindow(connection);
    return { closed, show, inputs: await listen(connection), gate: await closeGate(connection) };
  } catch (error) {
    throw new UsageError(`Cannot use the new X display: ${messageOf(error)}.`, { code: 'unavailable', cause: error });
  }
}

async function connectOn(server: XServer, launch: Launch, briefing: Briefing): Promise<ConnectedAgent> {
  const { closed, show, inputs, gate } = await setUp(server);
  const { width, height } = briefing.screen;
  // With a Wayland display or session in their environment, toolkits would look at the user's own desktop.
  const env = {
    ...server.env,
    WIDTH: `${width}`,
    HEIGHT: `${height}`,
    XDG_SESSION_TYPE: 'x11',
    WAYLAND_DISPLAY: undefined,
  };
  const agent = startWithTask(launch, briefing, mannerFor(briefing), { env, paths: server.paths });
  agent.leavePipes();

  function failedStart({ how, cause }: Ending): Ending | undefined {
    if (how !== 'agent-crashed' || gate.isOpen()) return undefined;
    return { how: 'agent-never-started', cause: agent.whyNotRun() ?? `${cause} It had not opened the display.` };
  }

  /** While the server lives, only one of the agent's clients can have cut the referee off. */
  async function judgeLoss(session: PlaySession): Promise<void> {
    const why = await within(GRACE_MS, server.exited);
    if (why === undefined) return session.fail(playerFault('protocol-error', "It killed the game's window."));
    launch.onPause?.({ cause: 'machine-fault', why: `The agent's display died: ${why}.` });
    await new Promise(() => {});
  }

  let relayed: Promise<void> | undefined;
  /** False if the display has died. */
  async function drain(): Promise<boolean> {
    const isAlive = await inputs.finish().then(
      () => true,
      () => false,
    );
    if (isAlive) await relayed;
    return isAlive;
  }

  let shown: Promise<void> | undefined;
  async function playUntilExit(session: PlaySession): Promise<void> {
    // A league's picture comes a round trip later, and no screenshot may be taken before it.
    const passTurn = () => gate.holdFor(() => session.advance().then(() => shown));
    relayed = relay(inputs.actions, session, briefing.pace.mode === 'ticks' ? passTurn : null);
    const exit = await Promise.race([agent.exited, relayed.then(() => agent.exited)]);
    // An agent that fails because its display has died is not at fault.
    if (!(await drain())) return;
    const never = failedStart(exit);
    if (never) session.fail(never);
    else session.leave(exit);
  }

  let isStopping = false;
  return {
    async ready() {
      await agent.started;
      const exit = await within(HEAD_START_MS, Promise.race([gate.knocked, agent.exited]));
      return exit ? failedStart(exit) : undefined;
    },
    async play(session) {
      const drawn = new Promise<void>((resolve) => {
        session.watch((frame) => {
          shown = show(frame);
          resolve();
        });
      });
      void Promise.all([drawn, gate.knocked]).then(gate.open);
      await Promise.all([playUntilExit(session), closed.then(() => (isStopping ? undefined : judgeLoss(session)))]);
    },
    drain,
    async stop() {
      isStopping = true;
      return agent.stop(0).finally(server.stop);
    },
  };
}

/** An X display of the agent's own, which shows the game and takes its keys and pointer. */
export const x11: Connection = {
  timing: 'episode',
  check: requireXvfb,
  async connect(launch, briefing) {
    const server = await startXvfb({ ...briefing.screen, forSandbox: launch.sandbox !== null });
    try {
      return await connectOn(server, launch, briefing);
    } catch (error) {
      await server.stop();
      throw error;
    }
  },
};
