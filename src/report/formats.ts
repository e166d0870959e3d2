import type { Report } from '../model/generated/report.js';
import { toHtml } from './document/html.js';
import { toMarkdown } from './document/markdown.js';
import { type TerminalStyle, toTerminal } from './document/terminal.js';
import type { HubTask } from './hugging-face.js';
import { jsonPieces } from './json-pieces.js';
import { reportBlocks } from './report-blocks.js';

export interface FormatOptions extends HubTask {
  /** For `table`. */
  style?: TerminalStyle;
}

/** How far down in a report its runs are. */
const RUN_DEPTH = 4;

const FORMATS = {
  table: (report, { style }) => toTerminal(reportBlocks(report), style),
  md: (report) => toMarkdown(reportBlocks(report)),
  csv: async (report) => (await import('./csv.js')).reportCsv(report),
  *json(report) {
    yield* jsonPieces(report, RUN_DEPTH);
    yield '\n';
  },
  html: (report) => toHtml('Leaderboard', reportBlocks(report), { contents: true }),
  hf: async (report, options) => (await import('./hugging-face.js')).reportHuggingFace(report, options),
} satisfies Record<string, (report: Report, options: FormatOptions) => string | Promise<string> | Generator<string>>;

export type ReportFormat = keyof typeof FORMATS;

/** For a writer that need not hold the whole text, which as JSON is many times the size of any other form. */
export async function reportPieces(
  report: Report,
  format: ReportFormat,
  options: FormatOptions,
): Promise<Iterable<string>> {
  const text = await FORMATS[format](report, options);
  return typeof text === 'string' ? [text] : text;
}

export async function formatReport(report: Report, format: ReportFormat, options: FormatOptions = {}): Promise<string> {
  return [...(await reportPieces(report, format, options))].join('');
}
