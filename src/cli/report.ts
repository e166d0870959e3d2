import { createWriteStream, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { EvidenceError, type TickproofError, UsageError } from '../model/errors.js';
import { count } from '../model/wording.js';
import type { SiteOptions } from '../publish/publish-site.js';
import type { ReportFormat } from '../report/formats.js';
import type { JoinedSheets } from '../report/leaderboard.js';
import { command, ENGINE_FLAGS, engineOptions, list, neededList, repeated, text } from './flags.js';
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

const SITE_FLAGS = {
  evidence: list("For --site: the sheets' runs, bundles or folders of them, to publish replays and bundles from"),
  rubric: repeated("For --site: a frozen rubric's file, where the sheets' is not built in"),
  title: text("For --site: the site's name"),
  ...ENGINE_FLAGS,
};

async function writeSite(joined: JoinedSheets, folder: string, options: SiteOptions): Promise<void> {
  const [{ publishSite }, { progressBar }] = await Promise.all([
    import('../publish/publish-site.js'),
    import('./progress.js'),
  ]);
  const bar = await progressBar('runs');
  const watched = { ...options, onNotice: notice, onProgress: bar.update };
  const { written, unchanged, removed, replays, bundles } = await publishSite(joined, folder, watched).finally(
    bar.clear,
  );
  const holds = `${count(joined.report.sheets, 'run')}, ${count(replays, 'replay')} and ${count(bundles, 'bundle')}`;
  notice(
    `${join(folder, 'index.html')} has ${holds}. Files: ${written} written, ${unchanged} unchanged, ${removed} removed.`,
  );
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
    site: text('A folder to write a static site to, or to bring up to date'),
    ...SITE_FLAGS,
  },
  examples: [['$0 report sheets --trust trust.json --site site --evidence submissions', 'Publish a site with replays']],
  async run(args) {
    const { sheets, format: chosen, trust, out, dataset, task, site, evidence, rubric: rubrics, title } = args;
    const stray = site === undefined && Object.keys(SITE_FLAGS).find((flag) => flag in args);
    if (stray) throw new UsageError(`--${stray} is only for --site.`);
    const engines = engineOptions(args);
    const [{ eachSheet }, { joinSheets }, { reportPieces }, { writeWholeWith }] = await Promise.all([
      import('../report/read-sheets.js'),
      import('../report/leaderboard.js'),
      import('../report/formats.js'),
      import('../system/write-whole.js'),
    ]);
    const format = chosen ?? FORMATS.find((each) => extname(FILES[each]) === extname(out ?? '')) ?? 'table';
    const joined = joinSheets(eachSheet(sheets, { trust, onSetAside: setAside }));
    const { report } = joined;
    if (report.sheets === 0) return notice('tickproof: No sheet could be used, so there is no report.');
    if (site !== undefined) await writeSite(joined, site, { ...engines, evidence, rubrics, title });
    if (site !== undefined && out === undefined && chosen === undefined) return;
    const agents = new Set(report.boards.flatMap(({ runs }) => runs.map(({ agent }) => agent)));
    if (format === 'hf' && agents.size > 1)
      notice(`A Hugging Face results file belongs to one model, and this one has ${agents.size} agents.`);
    const pieces = await reportPieces(report, format, { dataset, task, style: out ? undefined : terminalStyle() });
    if (out === undefined) {
      for (const piece of pieces) print(piece);
      return;
    }
    const file = fileFor(out, format);
    await writeWholeWith(file, (partial) => pipeline(pieces, createWriteStream(partial)));
    notice(`Wrote ${file}`);
  },
});
