import { count } from '../model/wording.js';
import { command, KEY_FLAG, needed, neededList, REVEAL_FLAG } from './flags.js';
import { notice, say } from './output.js';

export const joinCommand = command({
  usage: 'join <runs..>',
  describe: 'Join trials from several desktops into one run',
  positionals: { runs: neededList('The folders of runs with the same key, rubric and labels') },
  flags: { out: needed("The new run's folder"), ...KEY_FLAG, ...REVEAL_FLAG },
  examples: [['$0 join runs/first runs/second --out runs/all', 'Join what two machines recorded']],
  async run({ runs, out, key, reveal }) {
    const { joinRuns } = await import('../record/join.js');
    const { trials, setAside } = await joinRuns({ runs, out, key, reveal, onNotice: notice });
    say(`Joined ${count(trials, 'trial')} in ${out}.`);
    if (setAside > 0)
      notice(`It also holds ${count(setAside, 'repeat')}, which the sheet discloses and does not count.`);
  },
});
