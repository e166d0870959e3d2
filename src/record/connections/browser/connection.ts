import { once } from 'node:events';
import pLimit from 'p-limit';
import type { Brief } from '../../../web/play/protocol.js';
import { DeviceState, hasKey } from '../../device.js';
import type { Briefing, PlaySession } from '../../session.js';
import type { Connection } from '../connection.js';
import type { Tab } from './tab.js';

function briefOf(briefing: Briefing): Brief {
  const { instructions, actions, screen, limitTicks, trial } = briefing;
  const keys = actions ? [...'0123456789'].filter((digit) => hasKey(briefing, digit)) : briefing.keys;
  return { instructions, actions, screen, keys, limitTicks, trial };
}

/** Passes on what the person does. It settles only if the session fails. */
function relay(tab: Tab, session: PlaySession, briefing: Briefing): Promise<void> {
  const device = new DeviceState(briefing);
  // A turn on another machine takes time, and what comes after it must wait.
  const inOrder = pLimit(1);
  return new Promise((_, reject) => {
    const queue = (work: () => void | Promise<void>) => void inOrder(work).catch(reject);
    function act(actions: string[]): void {
      device.fit(actions);
      if (actions.length > 0) queue(() => session.act(actions));
    }
    tab.on('act', act);
    tab.on('left', () => act(device.releases()));
    const cause = briefing.trial ? 'The person ended it.' : 'The person gave up.';
    tab.on('give-up', () => queue(() => session.fail({ how: 'agent-exited', cause })));
    if (briefing.pace.mode === 'ticks') tab.on('turn', () => queue(() => session.advance()));
  });
}

/** A person, in a browser. They see the brief, and no picture until they start the clock. */
export const browser: Connection<Tab> = {
  timing: 'episode',
  connect(tab, briefing) {
    let stopWatching: (() => void) | undefined;
    return {
      async ready() {
        tab.update({ stage: 'ready', brief: briefOf(briefing) });
        await once(tab, 'start');
        return undefined;
      },
      play(session) {
        tab.update({ stage: 'playing', startedAt: Date.now() });
        stopWatching = session.watch((frame, tick) => tab.pictures.show(frame, tick));
        return relay(tab, session, briefing);
      },
      async stop() {
        stopWatching?.();
        for (const event of ['start', 'act', 'left', 'give-up', 'turn'] as const) tab.removeAllListeners(event);
        tab.pictures.finish();
        tab.update({ stage: 'sealing' });
        return '';
      },
    };
  },
};
