import { BASE_STYLE, html, Markup } from '../html.js';
import type { Block, Cell, Column } from './blocks.js';

export const PAGE_STYLE = `${BASE_STYLE}
main { max-width: 1180px; margin: 0 auto; padding: 24px 16px 64px; }
h1, h2, h3, p, li, dd { overflow-wrap: anywhere; }
h1 { font-size: 26px; margin: 0 0 12px; } h2 { font-size: 19px; margin: 36px 0 8px; } h3 { font-size: 15px; margin: 20px 0 6px; }
.lead { font-size: 22px; font-weight: 650; margin: 12px 0; }
.card, dl { background: var(--card); border: 1px solid var(--line); border-radius: 8px; margin: 10px 0; }
.card { overflow-x: auto; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 4px 20px; padding: 12px 14px; }
dt { color: var(--muted); } dd { margin: 0; min-width: 0; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { padding: 6px 12px; text-align: left; white-space: nowrap; border-top: 1px solid var(--line); }
th { border: 0; color: var(--muted); font-size: 13px; font-weight: 600; }
td.long { white-space: normal; min-width: 240px; overflow-wrap: anywhere; } .numeric { text-align: right; }
td img { display: block; width: 200px; border-radius: 4px; }
ul { padding-left: 20px; margin: 6px 0; }
@media (max-width: 560px) { dl { grid-template-columns: 1fr; gap: 0; } dd { margin-bottom: 6px; } th, td { padding: 6px; font-size: 13px; } }
`;

const POLICY = ["default-src 'none'", "style-src 'unsafe-inline'", 'img-src data:'];

type Pictures = Record<string, string>;

function renderCell({ text, tone, picture, heat }: Cell, column: Column | undefined, pictures: Pictures): Markup {
  const base64 = picture === undefined ? undefined : pictures[picture];
  if (base64)
    return html`<td><img alt="${text}" src="data:image/${picture?.endsWith('.png') ? 'png' : 'jpeg'};base64,${base64}"></td>`;
  const classes = [tone, column?.numeric && 'numeric', text.length > 40 && 'long'].filter(Boolean).join(' ');
  const shade =
    heat !== undefined &&
    html` style="background:color-mix(in srgb,var(--accent) ${Math.round(heat * 40)}%,transparent)"`;
  return html`<td${classes && html` class="${classes}"`}${shade}>${text}</td>`;
}

/** Messages put commands in backticks. */
function withCode(text: string): Markup {
  return html`${text.split(/`(tickproof [^`]*)`/).map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part))}`;
}

export function renderBlock(block: Block, pictures: Pictures = {}): Markup {
  switch (block.kind) {
    case 'heading':
      return html`<h${block.level}>${block.text}</h${block.level}>`;
    case 'lead':
      return html`<p class="lead ${block.tone}">${block.text}</p>`;
    case 'text':
      return html`<p class="muted">${block.text}</p>`;
    case 'list':
      return html`<ul>${block.items.map((item) => html`<li>${withCode(item)}</li>`)}</ul>`;
    case 'facts':
      return html`<dl>${block.rows.map(([label, value]) => html`<dt>${label}</dt><dd>${value}</dd>`)}</dl>`;
    case 'table': {
      const head = block.columns.map(({ name, numeric }) => html`<th${numeric && html` class="numeric"`}>${name}</th>`);
      const body = block.rows.map(
        (row) => html`<tr>${row.map((cell, at) => renderCell(cell, block.columns[at], pictures))}</tr>\n`,
      );
      return html`<div class="card"><table><thead><tr>${head}</tr></thead><tbody>\n${body}</tbody></table></div>`;
    }
    case 'chart':
      return html``;
  }
}

interface PageExtras {
  /** More directives for the Content-Security-Policy, which otherwise allows no script and no request. */
  policy?: string[];
  head?: Markup;
  scripts?: Markup;
}

export function wholePage(title: string, style: string, main: Markup, extras: PageExtras = {}): string {
  const { policy = [], head, scripts } = extras;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${[...POLICY, ...policy].join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
${head}<title>${title}</title>
<style>${new Markup(style)}</style>
</head>
<body><main>
${main}</main>${scripts}</body>
</html>
`.text;
}
