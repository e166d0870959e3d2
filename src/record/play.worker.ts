import type { MessagePort } from 'node:worker_threads';
import { packError } from '../system/packed-error.js';
import { type PlayJob, playEpisode } from './play.js';

export { simulate as default } from './hosts/engine/built-in.js';

export function play({ job, port }: { job: PlayJob; port: MessagePort }) {
  return playEpisode(job, (lines) => port.postMessage(lines)).catch(packError);
}
