import escapeHtml from 'escape-html';
import { plainText } from '../model/wording.js';

/** Text that is already HTML. Only `html` makes it, so users' text cannot become markup by mistake. */
export class Markup {
  constructor(readonly text: string) {}
}

type Part = Markup | string | number | false | null | undefined | readonly Part[];

function render(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (Array.isArray(part)) return part.map(render).join('');
  return part === false || part === null || part === undefined ? '' : escapeHtml(plainText(String(part)));
}

/** A template whose values are escaped, for text and for quoted attributes alike. */
export function html(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(strings.reduce((text, next, index) => text + render(parts[index - 1]) + next));
}

/** JSON for a script element. With every `<` escaped, nothing in it can end the element. */
export function embedJson(value: unknown): Markup {
  return new Markup(JSON.stringify(value).replaceAll('<', '\\u003c'));
}

/** The colours and type that every page shares. */
export const BASE_STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1b2330; --muted: #5b6678; --line: #dde2ea;
  --accent: #2458d3; --good: #14733c; --bad: #c02525; --warn: #96600a; --track: #e8ecf3; }
@media (prefers-color-scheme: dark) { :root { --page: #11151c; --card: #1a202b; --ink: #e6eaf1; --muted: #9aa6b8;
  --line: #2d3646; --accent: #7ea6ff; --good: #5fd08c; --bad: #ff8585; --warn: #f0bb5a; --track: #273040; } }
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
code { font: 0.92em ui-monospace, monospace; }
.good { color: var(--good); } .bad { color: var(--bad); } .warn { color: var(--warn); } .muted { color: var(--muted); }
`;
