import { pageData } from '../ui/mount.js';
import { spansToPlay } from './player.js';
import { startViewer } from './start.js';
import type { ViewerData } from './view.js';

const view = pageData<ViewerData>();
// A link to one tick, and a replay that opens at the tick in dispute, are there to be looked at.
const isDisputed = view.trouble !== null && view.axis.unit === 'tick';
const staysStill = location.hash || isDisputed || matchMedia('(prefers-reduced-motion: reduce)').matches;
const transport = startViewer(view);
if (!staysStill) transport?.play(spansToPlay(view));
