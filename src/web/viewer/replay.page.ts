import { pageData } from '../ui/mount.js';
import { startPlayer } from './controls.js';
import { byId } from './dom.js';
import type { ViewerData } from './view.js';

const view = pageData<ViewerData>();
if (document.getElementById('player')) {
  // A link to one tick, and a replay that opens at the tick in dispute, are there to be looked at.
  const isDisputed = view.trouble !== null && view.axis.unit === 'tick';
  const staysStill = location.hash || isDisputed || matchMedia('(prefers-reduced-motion: reduce)').matches;
  startPlayer(view);
  if (!staysStill) byId('play', HTMLButtonElement).click();
}
