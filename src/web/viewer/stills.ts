import { VIEWER_HINTS } from '../../model/hints.js';
import { paintSmall } from './dom.js';
import type { FrameSource } from './sources.js';

const WIDEST = 800;

/** Fills each frame of a result or a candidate as it nears the window, one at a time. */
export function showStills(source: FrameSource): void {
  let queue = Promise.resolve();
  async function fill(screen: HTMLElement): Promise<void> {
    const canvas = screen.querySelector('canvas');
    const absence = screen.querySelector('p');
    const position = Number(screen.dataset.still);
    const shown = await source(position);
    if (!canvas || !absence) return;
    if (typeof shown === 'string') absence.textContent = shown;
    else if (position >= shown.until)
      absence.textContent = `This file has no room for this frame. ${VIEWER_HINTS.oneFrame}`;
    else {
      paintSmall(canvas, shown.image, WIDEST);
      absence.hidden = true;
    }
  }
  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        if (!isIntersecting || !(target instanceof HTMLElement)) continue;
        observer.unobserve(target);
        queue = queue.then(() => fill(target));
      }
    },
    { rootMargin: '2000px' },
  );
  for (const screen of document.querySelectorAll('[data-still]')) observer.observe(screen);
}
