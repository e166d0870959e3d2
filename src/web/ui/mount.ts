// The browser's side of `renderPage`.
import { type ComponentChildren, render } from 'preact';

/** The page's `data`. */
export function pageData<Data>(): Data {
  return JSON.parse(document.getElementById('data')?.textContent ?? 'null');
}

/** Puts live components in the place of what an element holds. The default is the page's whole `body`. */
export function mount(children: ComponentChildren, id = 'page'): void {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}.`);
  element.replaceChildren();
  render(children, element);
}
