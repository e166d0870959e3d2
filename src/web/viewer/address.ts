import { type Axis, linkTo, parseTime, positionAt } from '../../model/position.js';
import type { Transport } from './transport.js';

/** A position as it is typed or linked: a tick, or a time. */
export function readPosition(axis: Axis, text: string, isTime: boolean): number | null {
  if (!isTime) return axis.unit === 'tick' && /^\d+$/.test(text) ? Number(text) : null;
  const milliseconds = parseTime(text);
  return milliseconds === null ? null : positionAt(axis, milliseconds);
}

export function linkedPosition(axis: Axis, url = location.href): number | null {
  const [, kind, text = ''] = /^#(tick|at)=(.*)$/.exec(new URL(url).hash.replace(/%3A/gi, ':')) ?? [];
  return readPosition(axis, text, kind === 'at');
}

/** Browsers limit how often a page may change its entry in the history. */
export const HISTORY_DELAY_MS = 150;

export function revealPlayer(): void {
  document.getElementById('player')?.scrollIntoView({ block: 'nearest' });
}

/** Keeps the address and the player in step, for as long as the page is open. */
export function followAddress(axis: Axis, transport: Transport): void {
  let linking: ReturnType<typeof setTimeout> | undefined;
  transport.listen(({ position }) => {
    clearTimeout(linking);
    linking = setTimeout(() => history.replaceState(history.state, '', linkTo(axis, position)), HISTORY_DELAY_MS);
  });
  const follow = (url: string) => transport.go(linkedPosition(axis, url) ?? transport.now().position);
  // By now, a late update may have replaced the address that the event is about.
  addEventListener('hashchange', ({ newURL }) => follow(newURL));
  document.addEventListener('click', ({ target }) => {
    const link = target instanceof Element && target.closest('a[href^="#"]');
    if (!(link instanceof HTMLAnchorElement)) return;
    if (!link.closest('#player')) revealPlayer();
    // The address lags while the episode plays, and a link to the same address changes nothing by itself.
    if (link.hash === location.hash) follow(link.href);
  });
}
