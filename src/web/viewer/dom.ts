import { plainText } from '../../model/wording.js';

type Child = Node | string | false | null | undefined;

/** Makes an element. Strings become text, never markup. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = '',
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) if (child) element.append(typeof child === 'string' ? plainText(child) : child);
  return element;
}

/** An element that the page's markup is known to have. */
export function byId<T extends HTMLElement>(id: string, kind: new () => T): T {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`The page has no ${id}.`);
}

export function paint(canvas: HTMLCanvasElement, image: ImageData): void {
  if (canvas.width !== image.width) canvas.width = image.width;
  if (canvas.height !== image.height) canvas.height = image.height;
  canvas.getContext('2d')?.putImageData(image, 0, 0);
}

/** Paints a picture at no more than `width`, as a page may have hundreds. */
export function paintSmall(canvas: HTMLCanvasElement, image: ImageData, width: number): void {
  const whole = make('canvas');
  paint(whole, image);
  canvas.width = Math.min(width, image.width);
  canvas.height = Math.max(1, Math.round((image.height * canvas.width) / image.width));
  const context = canvas.getContext('2d');
  if (context) context.imageSmoothingQuality = 'high';
  context?.drawImage(whole, 0, 0, canvas.width, canvas.height);
}

export function copyOnClick(button: HTMLButtonElement, text: () => string): void {
  const label = button.textContent;
  button.addEventListener('click', async () => {
    button.textContent = await navigator.clipboard.writeText(text()).then(
      () => 'Copied',
      () => 'The browser refused',
    );
    setTimeout(() => button.replaceChildren(label ?? ''), 1500);
  });
}
