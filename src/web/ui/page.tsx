// The one file here that runs in Node alone.
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { type ComponentChildren, Fragment, h } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { plainText } from '../../model/wording.js';
import { packagePath } from '../../system/home.js';

export interface Page {
  title: string;
  /** What is there before any script runs. */
  body?: ComponentChildren;
  /** The `name` of a `name.page.css`. The default has the shared styles alone. */
  style?: string;
  /** The `name` of a `name.page.ts` or `name.page.tsx`. Without it, the page may run no script. */
  script?: string;
  /** Code that runs before the script, such as a game's. It is always in the page. */
  prelude?: string;
  /** JSON for the script, which `pageData` gives it. */
  data?: unknown;
  /** A folder's relative URL, with its slash, that serves `builtAsset`s. Without it, they are in the page. */
  assets?: string;
  /** Directives for the Content-Security-Policy, such as `{ 'connect-src': "'self'" }`. No request is allowed else. */
  policy?: Record<string, string>;
  head?: ComponentChildren;
}

const ICON = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#3d46cf"/>' +
    '<path d="M6.5 12.5l4 4 7-8" fill="none" stroke="#fff" stroke-width="2.5"/></svg>',
)}`;

const built = new Map<string, string>();

/** A page's script or style as the build left it, such as `site.page.css`. */
export function builtAsset(file: string): string {
  const text = built.get(file) ?? readFileSync(packagePath('dist', file), 'utf8');
  built.set(file, text);
  return text;
}

/** JSON for a script element. With every `<` escaped, nothing in it can end the element. */
export function embedJson(value: unknown): string {
  return JSON.stringify(value).replaceAll('<', '\\u003c');
}

/** Markup in which no text, whoever wrote it, has a control or a direction mark. */
function markup(children: ComponentChildren): string {
  return renderToString(h(Fragment, null, children)).replace(/[^\n -~]+/g, plainText);
}

function styleOf({ style = 'document', assets }: Page) {
  const file = `${style}.page.css`;
  if (assets === undefined) return { source: '', element: `<style>${builtAsset(file)}</style>` };
  return { source: "'self' ", element: markup(<link rel="stylesheet" href={assets + file} />) };
}

function inlineScript(code: string) {
  return { source: `'sha256-${hash('sha256', code, 'base64')}'`, element: `<script>${code}</script>` };
}

function scriptOf({ script, prelude = '', assets }: Page) {
  if (script === undefined) return { source: "'none'", element: '' };
  const file = `${script}.page.js`;
  if (assets === undefined) return inlineScript(prelude + builtAsset(file));
  const first = prelude === '' ? { source: '', element: '' } : inlineScript(prelude);
  return { source: `'self' ${first.source}`, element: first.element + markup(<script src={assets + file} />) };
}

/** A whole HTML document, which asks no other host for anything. */
export function renderPage(page: Page): string {
  const style = styleOf(page);
  const script = scriptOf(page);
  const policy = {
    'default-src': "'none'",
    'style-src': `${style.source}'unsafe-inline'`,
    'script-src': script.source,
    'img-src': 'data:',
    'base-uri': "'none'",
    'form-action': "'none'",
    ...page.policy,
  };
  const directives = Object.entries(policy).map((directive) => directive.join(' '));
  const head = (
    <>
      <meta charset="utf-8" />
      <meta http-equiv="Content-Security-Policy" content={directives.join('; ')} />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <title>{page.title}</title>
      <link rel="icon" href={ICON} />
      {page.head}
    </>
  );
  const data =
    page.data === undefined ? '' : `<script type="application/json" id="data">${embedJson(page.data)}</script>`;
  return `<!doctype html>
<html lang="en">
<head>${markup(head)}${style.element}</head>
<body><div id="page">${markup(page.body)}</div>${data}${script.element}</body>
</html>
`;
}
