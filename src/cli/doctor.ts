import { VERSION } from '../system/home.js';
import type { ProgramStatus } from '../system/optional-programs.js';
import { command } from './flags.js';
import { say } from './output.js';

function describeStatus(status: ProgramStatus): string {
  if (status.state === 'unused') return 'not used on this system';
  if (status.state === 'found') return `found at ${status.path}`;
  const fault =
    status.state === 'missing'
      ? 'missing'
      : `${status.path} ${status.state === 'fails' ? 'does not run' : 'falls short'}`;
  return `${fault}${status.cause ? ` (${status.cause})` : ''}. ${status.advice}`;
}

export const doctorCommand = command({
  usage: 'doctor',
  describe: 'Say which optional programs are present, what each is for, and how to install it',
  async run() {
    const { findOptionalPrograms } = await import('../system/optional-programs.js');
    const { commandOf } = await import('../video/ffmpeg.js');
    say(`tickproof ${VERSION}, on Node.js ${process.versions.node} for ${process.platform} ${process.arch}.`);
    say('Replays of the built-in games, saves, signing and reports need nothing else.');
    for (const status of findOptionalPrograms({ ffmpeg: commandOf('ffmpeg'), ffprobe: commandOf('ffprobe') })) {
      say('');
      say(`${status.name}: ${describeStatus(status)}`);
      say(`  For: ${status.purpose}.`);
    }
  },
});
