import { UsageError } from '../model/errors.js';
import type { Sheet } from '../model/generated/sheet.js';
import { jsonText } from '../report/text.js';
import { command, needed, text, toggle } from './flags.js';
import { LEAGUE_FLAGS, linkTo } from './league-link.js';
import { EXIT, exitWith, notice, print, terminalStyle } from './output.js';

export const submitCommand = command({
  usage: 'submit <bundle>',
  describe: 'Send a bundle to a league, and see its verdict',
  positionals: { bundle: needed('A zip with one run of any format, such as `tickproof sign` makes') },
  flags: {
    ...LEAGUE_FLAGS,
    rubric: text("The name of one of the league's rubrics (default: its first)"),
    receipt: text("A file for the league's signed receipt"),
    json: toggle('Print the sheet on one line'),
  },
  examples: [['$0 submit run.zip --league https://league.example', 'Have a run verified and ranked']],
  async run({ bundle, league, key, rubric, receipt, json }) {
    const [{ submitBundle, verdictOn }, { isRejected, sheetTable }, { checkReplaceable, writeWhole }] =
      await Promise.all([
        import('../league/client/submit.js'),
        import('../report/sheet.js'),
        import('../system/write-whole.js'),
      ]);
    if (receipt !== undefined) checkReplaceable(receipt, /^\{\s+"payload"/, 'a receipt', 'receipt');
    const link = await linkTo(league, key);
    const taken = await submitBundle(link, bundle, rubric);
    if (receipt !== undefined) writeWhole(receipt, taken.receipt);
    notice(`The league ${taken.isNew ? 'took' : 'already has'} ${bundle}, as the run ${taken.id}.`);
    if (taken.isWaiting) notice('Waiting for the verdict. If you stop, the same command shows it later.');
    const verdict = await verdictOn(link, taken.id);
    if (verdict.sheet === null) throw new UsageError(`The league cannot rank ${bundle}. ${verdict.refusal}`);
    const sheet: Sheet = JSON.parse(verdict.sheet);
    exitWith(isRejected(sheet) ? EXIT.rejected : sheet.score === null ? EXIT.noScore : EXIT.scored);
    print(json ? jsonText(sheet) : sheetTable(sheet, terminalStyle()));
    notice(`Its page is ${link.url}${verdict.page}`);
  },
});
