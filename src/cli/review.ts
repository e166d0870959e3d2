import { UsageError } from '../model/errors.js';
import { command, JUDGE_FLAGS, judgeOptions, KEY_FLAG, needed, repeated, text, toggle } from './flags.js';
import { notice, print } from './output.js';

export const reviewCommand = command({
  usage: 'review <path> <episode>',
  describe: 'Sign a decision on one episode',
  positionals: { path: needed('A run or a bundle'), episode: needed("The episode's id") },
  flags: {
    rung: text('Settle it: the highest rung earned, or "none"'),
    correct: toggle('With --rung: overrule the rung of a verified recording or save, up or down'),
    reject: toggle('Reject it'),
    reason: needed('Why. The sheet shows this'),
    out: needed('The folder of reviews'),
    attach: repeated('A file that backs the decision'),
    replaces: repeated('An earlier review that this one sets aside'),
    ...KEY_FLAG,
    ...JUDGE_FLAGS,
  },
  async run(args) {
    const { rung, correct, reason, out, attach, replaces, key } = args;
    if ((rung === undefined) === !args.reject) throw new UsageError('Give either --rung NAME or --reject.');
    if (correct && rung === undefined) throw new UsageError('--correct needs --rung NAME.');
    const { writeReview } = await import('../audit/review.js');
    const decision = rung === undefined ? 'reject' : { rung: rung === 'none' ? null : rung, correct };
    const options = { decision, reason, out, attach, replaces, key, onNotice: notice } as const;
    print(`${await writeReview(args.path, args.episode, { ...judgeOptions(args), ...options })}\n`);
  },
});
