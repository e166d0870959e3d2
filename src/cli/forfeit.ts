import { command, KEY_FLAG, needed } from './flags.js';
import { notice, say } from './output.js';

export const forfeitCommand = command({
  usage: 'forfeit',
  describe: 'Give up your open attempt in a league. It still counts',
  flags: { league: needed("The league's URL"), ...KEY_FLAG },
  async run({ league, key }) {
    const { forfeitAttempt } = await import('../record/league/attempt.js');
    const number = await forfeitAttempt({ league, key, onNotice: notice });
    say(`Forfeited attempt ${number}. The league plays its remaining games with no input.`);
  },
});
