import { type DesktopRules, readStep } from '../../../model/desktop.js';
import { UsageError } from '../../../model/errors.js';
import { BUBBLEWRAP_TRIAL, findProgram, tryProgram } from '../../../system/programs.js';
import { keysOfChord, keysOfText } from '../../../system/x11-keys.js';
import { requireXvfb } from '../../../system/x11-server.js';
import { ffmpegVersion } from '../../../video/ffmpeg.js';

let bubblewrap: string | undefined;

/** @throws UsageError */
export function requireBubblewrap(): string {
  if (bubblewrap) return bubblewrap;
  const program = findProgram('bwrap');
  const tried = program === undefined ? undefined : tryProgram(program, BUBBLEWRAP_TRIAL);
  if (!program || !tried?.ok) {
    const cause = tried ? tried.said.replace(/\.$/, '') : 'bwrap is not on the PATH';
    throw new UsageError(`A desktop game cannot be kept from the network and from your files: ${cause}.`, {
      code: 'unavailable',
      hint: tried ? 'Allow this user to make user namespaces.' : 'Install bubblewrap, which needs Linux.',
    });
  }
  bubblewrap = program;
  return program;
}

/** A program that finds itself root may refuse to run, or fail for want of root's powers, as xterm does. */
export const AS_PLAYER = ['--unshare-user', '--uid', '1000', '--gid', '1000'];

/** Root can have the other namespaces where it is refused one of users. */
export const canChangeUser = () => tryProgram(requireBubblewrap(), [...AS_PLAYER, '--ro-bind', '/', '/', 'true']).ok;

/** The game itself is not looked for, since a missing one costs only its own trials. @throws UsageError */
export async function checkNeeds(game: string, { desktop = {} }: DesktopRules): Promise<void> {
  requireXvfb();
  requireBubblewrap();
  await ffmpegVersion();
  for (const text of [desktop.start, desktop.restart, desktop.quit].flatMap((steps) => steps ?? [])) {
    const step = readStep(text);
    if (!step || !('text' in step) || (step.verb === 'key' ? keysOfChord : keysOfText)(step.text)) continue;
    throw new UsageError(`The step "${text}" of ${game} names a key that there is not.`, {
      hint: "Use xdotool's names, such as Return or ctrl+s.",
    });
  }
}
