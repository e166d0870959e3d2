import type { Report } from '../model/generated/report.js';
import { toHtml } from './document/html.js';
import { toMarkdown } from './document/markdown.js';
import { type TerminalStyle, toTerminal } from './document/terminal.js';
import type { HubTask } from './hugging-face.js';
import { reportBlocks } from './report-blocks.js';
import { jsonText } from './text.js';

export interface FormatOptions extends HubTask {
  /** For `table`. */
  style?: TerminalStyle;
}

const FORMATS = {
  table: (report, { style }) => toTerminal(reportBlocks(report), style),
  md: (report) => toMarkdown(reportBlocks(report)),
  csv: async (report) => (await import('./csv.js')).reportCsv(report),
  json: (report) => jsonText(report, 2).replaceAll('<', '\\u003c'),
  html: (report) => toHtml('Leaderboard', reportBlocks(report), { contents: true }),
  hf: async (report, options) => (await import('./hugging-face.js')).reportHuggingFace(report, options),
} satisfies Record<string, (report: Report, options: FormatOptions) => string | Promise<string>>;

export type ReportFormat = keyof typeof FORMATS;

export async function formatReport(report: Report, format: ReportFormat, options: FormatOptions = {}): Promise<string> {
  return FORMATS[format](report, options);
}
