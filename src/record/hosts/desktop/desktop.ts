// Brings up a game on a display of its own.
import { setTimeout as sleep } from 'node:timers/promises';
import { screenOf } from '../../../model/desktop.js';
import { within } from '../../../system/within.js';
import { connectTo, takePicture, type XConnection } from '../../../system/x11.js';
import type { XServer } from '../../../system/x11-server.js';
import { openControls } from './controls.js';
import { type GameJob, startGame } from './program.js';
import { type Desktop, takeSteps } from './steps.js';
import { manageWindows } from './windows.js';

const WINDOW_SECONDS = 120;
/** A window that stays blank for this long may be meant to. */
const DRAW_MS = 10_000;
const LOOK_MS = 100;

export const connectAsReferee = ({ DISPLAY, XAUTHORITY }: XServer['env'], sharesMemory = false): Promise<XConnection> =>
  connectTo(DISPLAY, 60_000, XAUTHORITY, { sharesMemory });

async function untilDrawn(connection: XConnection, hasGone: () => boolean): Promise<void> {
  for (const until = performance.now() + DRAW_MS; performance.now() < until && !hasGone(); ) {
    const picture = await takePicture(connection);
    await sleep(LOOK_MS);
    const isOneColour = picture.subarray(4).equals(picture.subarray(0, -4));
    if (!isOneColour) return;
  }
}

/** Starts the game and does its first steps. Gives why it did not start, if so. */
export async function openDesktop(job: GameJob, steps: readonly string[]): Promise<Desktop | string> {
  // The connection ends with the server.
  const connection = await connectAsReferee(job.server.env);
  const [windows, controls] = [await manageWindows(connection), await openControls(connection)];
  const program = await startGame(job);
  if (!program) return `There is no program ${job.command[0]}.`;
  const desktop = { program, windows, controls };
  let how: string | undefined;
  const gone = program.exit.then((exit) => {
    how = exit.how;
  });
  try {
    const hasCome = Promise.race([windows.shown, gone]).then(() => true);
    if (!(await within(WINDOW_SECONDS * 1000, hasCome))) {
      await program.stop();
      return `The game showed no window within ${WINDOW_SECONDS} s.`;
    }
    await untilDrawn(connection, () => how !== undefined);
    await takeSteps(desktop, steps);
    // The agent's pointer starts in the middle, wherever the steps left it.
    const { width, height } = screenOf(job.rules);
    controls.send({ verb: 'move', x: width >> 1, y: height >> 1 });
    await controls.releaseAll();
  } catch (error) {
    await program.stop();
    throw error;
  }
  if (how === undefined) return desktop;
  const said = await program.lastWords();
  return `The game ${how} as it started${said && `, and said "${said.slice(-300)}"`}.`;
}
