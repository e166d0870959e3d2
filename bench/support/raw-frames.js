import { hash } from 'node:crypto';
import { arcade } from '../../dist/index.js';

/** How many raw 640 by 480 frames SHA-256 takes in a CPU second. */
export function rawFramesPerSecond() {
  const { rgb } = arcade.start('rally', '0', 100).frame();
  const before = process.cpuUsage();
  for (let frame = 0; frame < 3000; frame++) hash('sha256', rgb);
  const { user, system } = process.cpuUsage(before);
  return 3000 / ((user + system) / 1e6);
}
