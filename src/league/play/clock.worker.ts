// A thread that runs episodes' clocks and draws their pictures. It never waits for a disk or a socket.
import type { MessagePort } from 'node:worker_threads';
import type { EpisodeEnd } from '../../formats/native/write/episode-writer.js';
import type { Ending } from '../../model/generated/episode.js';
import type { HostJob } from '../../record/hosts/host.js';
import { type CellSpec, HOSTS } from '../../record/hosts/table.js';
import type { PlayerMessage } from '../../record/league/protocol.js';
import { playerFault } from '../../record/session.js';
import { packCrash } from './crash.js';
import { askingDriver, followingDriver, playIdle } from './drivers.js';
import { type FromClock, Outbox } from './outbox.js';

export type ToClock =
  | { start: { link: number; onlyChanges: boolean } }
  | { message: PlayerMessage; taken: number }
  | { stored: true }
  | { forfeit: true }
  | { stop: true };

export interface ClockJob {
  job: HostJob<CellSpec>;
  port: MessagePort;
}

const FORFEITED = playerFault('agent-exited', 'The attempt was forfeited.');
const FLOODED = playerFault('protocol-error', 'It sent messages far faster than the game could take them.');
const MOST_WAITING = 5000;

/** Plays an episode to its end, with every line stored. Null if it was stopped first. */
async function referee({ job, port }: ClockJob): Promise<Omit<EpisodeEnd, 'origin'> | null> {
  const outbox = new Outbox(port);
  const hosted = await HOSTS[job.spec.host].open(job, (lines) => outbox.emit(lines));
  const { session } = hosted;
  const driver = (job.timing === 'responses' ? askingDriver : followingDriver)(session, outbox);
  let started: Promise<void> | undefined;
  let waiting = 0;

  const stopped = new Promise<null>((stop, fail) => {
    function whenStarted(work: () => void | Promise<void>): void {
      started ??= Promise.resolve(session.start()).then(() => {
        (job.timing === 'none' ? playIdle(session) : driver.run()).catch(fail);
      });
      waiting++;
      started
        .then(waiting > MOST_WAITING ? () => driver.fail(FLOODED) : work)
        .then(() => waiting--)
        .catch(fail);
    }
    function greet({ link, onlyChanges }: { link: number; onlyChanges: boolean }): void {
      const isAgain = started !== undefined;
      outbox.connect(link, onlyChanges);
      whenStarted(() => (isAgain ? driver.greet() : undefined));
    }
    function obey(order: ToClock): void {
      if ('stored' in order) outbox.acknowledge();
      else if ('stop' in order) stop(null);
      else if ('start' in order) greet(order.start);
      else if ('message' in order) whenStarted(() => driver.hear(order.message, order.taken));
      else whenStarted(() => (job.timing === 'none' ? undefined : driver.fail(FORFEITED)));
    }
    port.on('message', (orders: ToClock[]) => {
      try {
        orders.forEach(obey);
      } catch (error) {
        fail(error);
      }
    });
  });
  port.postMessage({ briefing: session.briefing, hasEnded: session.ending !== undefined } satisfies FromClock);

  let ended: Ending | null;
  try {
    ended = await Promise.race([session.ended, stopped]);
  } catch (error) {
    await hosted.close().catch(() => {});
    throw error;
  }
  const evidence = await hosted.close();
  if (!ended || (await Promise.race([outbox.flush(), stopped])) === null) return null;
  return { ended, ...evidence };
}

export default (job: ClockJob) => referee(job).catch((error: unknown) => packCrash(job.job.spec, error));
