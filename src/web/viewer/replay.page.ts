import { pageData } from '../ui/mount.js';
import { startPlayer } from './controls.js';
import { byId } from './dom.js';
import type { ViewerData } from './view.js';

const view = pageData<ViewerData>();
if (document.getElementById('player')) {
  // A link to one tick, and a page that opens at the trouble, are there to be looked at.
  const staysStill = location.hash || view.trouble !== null || matchMedia('(prefers-reduced-motion: reduce)').matches;
  startPlayer(view);
  if (!staysStill) byId('play', HTMLButtonElement).click();
}
