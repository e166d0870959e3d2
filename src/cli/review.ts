import { UsageError } from '../model/errors.js';
import { count } from '../model/wording.js';
import {
  command,
  engineOptions,
  JUDGE_FLAGS,
  judgeOptions,
  KEY_FLAG,
  needed,
  repeated,
  text,
  toggle,
} from './flags.js';
import { linkTo, refuseWithLeague } from './league-link.js';
import { notice, print, say, terminalStyle } from './output.js';

export const reviewCommand = command({
  usage: 'review <path> <episode>',
  describe: 'Sign a decision on one episode',
  positionals: { path: needed('A run or a bundle'), episode: needed("The episode's id") },
  flags: {
    rung: text('Settle it: the highest rung earned, or "none"'),
    correct: toggle('With --rung: overrule the rung of a verified recording or save, up or down'),
    reject: toggle('Reject it'),
    reason: needed('Why. The sheet shows this'),
    out: text('The folder of reviews'),
    league: text("In place of --out: a league's URL. The path is then the id of one of its runs"),
    dismiss: toggle("With --league: close the episode's disputes, and leave its verdict"),
    attach: repeated('A file that backs the decision'),
    replaces: repeated('An earlier review that this one sets aside'),
    ...KEY_FLAG,
    ...JUDGE_FLAGS,
  },
  async run(args) {
    const { rung, correct, reason, out, attach, replaces, key, league, rubric } = args;
    if (league !== undefined) refuseWithLeague(args, ['out', 'trust', 'require-trusted']);
    if (args.dismiss) {
      if (league === undefined) throw new UsageError('--dismiss needs --league URL.');
      if (rung ?? args.reject ?? correct ?? attach ?? replaces)
        throw new UsageError('--dismiss goes with no decision.');
      const { dismissDisputes } = await import('../league/client/review.js');
      const link = await linkTo(league, key);
      const { disputes } = await dismissDisputes(link, args.path, { episode: args.episode, reason }, rubric);
      return say(`Dismissed ${count(disputes.length, 'dispute')}.`);
    }
    if ((rung === undefined) === !args.reject) throw new UsageError('Give either --rung NAME or --reject.');
    if (correct && rung === undefined) throw new UsageError('--correct needs --rung NAME.');
    const decision = rung === undefined ? 'reject' : { rung: rung === 'none' ? null : rung, correct };
    const options = { decision, reason, attach, replaces, onNotice: notice } as const;
    if (league !== undefined) {
      const [{ reviewInLeague }, { sheetTable }] = await Promise.all([
        import('../league/client/review.js'),
        import('../report/sheet.js'),
      ]);
      const asked = { ...engineOptions(args), ...options, rubric };
      const { sheet } = await reviewInLeague(await linkTo(league, key), args.path, args.episode, asked);
      return print(sheetTable(sheet, terminalStyle()));
    }
    if (out === undefined) throw new UsageError('Give either --out DIR or --league URL.');
    const { writeReview } = await import('../audit/review.js');
    print(`${await writeReview(args.path, args.episode, { ...judgeOptions(args), ...options, out, key })}\n`);
  },
});
