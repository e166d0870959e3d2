import { join } from 'node:path';
import { UsageError } from '../model/errors.js';
import { jsonText } from '../report/text.js';
import { command, JUDGE_FLAGS, judgeOptions, neededList, number, text, toggle } from './flags.js';
import { EXIT, exitWith, fail, notice, print, say, terminalStyle } from './output.js';
import { progressBar } from './progress.js';

export const verifyCommand = command({
  usage: 'verify <paths..>',
  describe: 'Check runs, and write a score sheet for each',
  positionals: { paths: neededList("A run, an episode, a folder of runs, a bundle, or another benchmark's output") },
  flags: {
    ...JUDGE_FLAGS,
    reviews: text('A folder of signed reviews to apply'),
    prices: text("A price table for the request ledgers, in place of the rubric's"),
    reveal: toggle('Show held-out games'),
    out: text("The folder for the sheet (default: the run's own, under sheets/, or with --reveal private-sheets/)"),
    json: toggle('Print each sheet on one line, and write files only with --out'),
    key: text('Seal each sheet with this key'),
    jobs: number('How many episodes to check at once (default: one for each core, if the work is long)'),
    queue: text('The URL of a Redis server, to have `tickproof worker` processes check the episodes'),
    'queue-key': text('The file of the secret that the workers share (default: your own queue.key)'),
  },
  examples: [['$0 verify runs/clock60', 'Replay a run and score it']],
  async run(args) {
    const [{ verifyEach }, { writeSheet }, { isRejected, sheetTable }, { folderName }, { checkOutside }] =
      await Promise.all([
        import('../verify/verify.js'),
        import('../report/write-sheet.js'),
        import('../report/sheet.js'),
        import('../report/sheet-folder.js'),
        import('../system/paths.js'),
      ]);
    const key = args.key === undefined ? undefined : (await import('../sign/keys.js')).readKey(args.key);
    const out = args.out ?? (args.json ? undefined : args.reveal ? 'private-sheets' : 'sheets');
    if (key && out === undefined) notice('With --json, seals are written only if --out is given.');
    if (args.queue !== undefined && (args.python ?? args.engine ?? args['engine-timeout']) !== undefined) {
      throw new UsageError('No command travels through the queue. Give --python and --engine to each worker.');
    }
    const bar = await progressBar('episodes');
    let several = false;
    let first = true;

    const results = verifyEach(args.paths, {
      ...judgeOptions(args),
      reviews: args.reviews,
      prices: args.prices,
      reveal: args.reveal,
      jobs: args.jobs,
      queue: args.queue,
      queueKey: args['queue-key'],
      onNotice: notice,
      onProgress: bar.update,
      onFound(runs, unreadable) {
        several = runs.length + unreadable > 1;
        if (out !== undefined) checkOutside(out, runs, 'Give an --out outside it.');
      },
    });
    try {
      for await (const result of results) {
        bar.clear();
        if ('error' in result) {
          fail(result.error);
          continue;
        }
        const { sheet } = result;
        exitWith(isRejected(sheet) ? EXIT.rejected : sheet.score === null ? EXIT.noScore : EXIT.scored);
        if (args.json) print(jsonText(sheet));
        else {
          if (several) for (const line of first ? [result.shown] : ['', result.shown]) say(line);
          print(sheetTable(sheet, terminalStyle()));
        }
        first = false;
        if (out === undefined) continue;
        const folder =
          args.out === undefined || several
            ? join(out, folderName(result.folder ?? result.shown, sheet, args.reveal))
            : out;
        await writeSheet(folder, sheet, result.pictures, key).then(() => notice(`Wrote the sheet to ${folder}`), fail);
      }
    } finally {
      bar.clear();
    }
  },
});
