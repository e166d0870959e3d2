import { statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { EvidenceError, type TickproofError, UsageError } from '../model/errors.js';
import type { ReportFormat } from '../report/formats.js';
import { command, neededList, text } from './flags.js';
import { EXIT, exitWith, flagName, notice, print, terminalStyle } from './output.js';

/** What each format is called when `--out` is a folder. */
const FILES: Record<ReportFormat, string> = {
  table: 'report.txt',
  md: 'report.md',
  csv: 'report.csv',
  json: 'report.json',
  html: 'index.html',
  hf: 'results.yaml',
};
const FORMATS = Object.keys(FILES) as ReportFormat[];

function fileFor(out: string, format: ReportFormat): string {
  const isFolder = statSync(out, { throwIfNoEntry: false })?.isDirectory() ?? out.endsWith('/');
  const file = isFolder ? join(out, FILES[format]) : out;
  if (/(^|\/)sheet\.(seal\.)?json$/.test(file))
    throw new UsageError(`${file} is the name of a sheet. Choose another --out.`);
  return file;
}

function setAside(error: TickproofError): void {
  notice(`tickproof: ${error.describe(flagName)} It is set aside.`);
  exitWith(error instanceof EvidenceError ? EXIT.rejected : EXIT.wrongCall);
}

export const reportCommand = command({
  usage: 'report <sheets..>',
  describe: 'Join sheets into a leaderboard',
  positionals: { sheets: neededList('A sheet.json, or a folder with sheets anywhere under it') },
  flags: {
    format: { ...text('The default follows the ending of --out, and is otherwise table'), choices: FORMATS },
    trust: text('The file that lists your verifiers. Without it, every sheet is provisional'),
    out: text('A file or a folder to write to, in place of standard output'),
    dataset: text("For hf: the benchmark's dataset id"),
    task: text("For hf: the id of a task in that dataset's eval.yaml"),
  },
  examples: [['$0 report sheets --trust trust.json --out site/index.html', 'Publish a leaderboard']],
  async run({ sheets, format: chosen, trust, out, dataset, task }) {
    const [{ eachSheet }, { buildReport }, { formatReport }, { writeWhole }] = await Promise.all([
      import('../report/read-sheets.js'),
      import('../report/leaderboard.js'),
      import('../report/formats.js'),
      import('../system/write-whole.js'),
    ]);
    const format = chosen ?? FORMATS.find((each) => extname(FILES[each]) === extname(out ?? '')) ?? 'table';
    const report = buildReport(eachSheet(sheets, { trust, onSetAside: setAside }));
    if (report.sheets === 0) return notice('tickproof: No sheet could be used, so there is no report.');
    const agents = new Set(report.boards.flatMap(({ runs }) => runs.map(({ agent }) => agent)));
    if (format === 'hf' && agents.size > 1)
      notice(`A Hugging Face results file belongs to one model, and this one has ${agents.size} agents.`);
    if (out === undefined) return print(await formatReport(report, format, { dataset, task, style: terminalStyle() }));
    const file = fileFor(out, format);
    writeWhole(file, await formatReport(report, format, { dataset, task }));
    notice(`Wrote ${file}`);
  },
});
