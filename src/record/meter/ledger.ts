import { openRequestLog } from '../agent/request-log.js';
import type { Meter, MeterOptions } from './meter.js';
import type { Upstream } from './upstream.js';

/** An episode's request ledger, as it is being written. */
export interface Ledger {
  /** The file to which the agent may append its own lines. */
  path: string;
  /** Takes in those that it has added. */
  drain(): void;
  /** What the agent needs to reach the meter, if there is one. */
  shared?: Meter['shared'];
  close(): Promise<void>;
}

export type LedgerHome = Pick<MeterOptions, 'keep' | 'resumed'>;

/** With an upstream, a meter writes the ledger. Without one, it is what the agent logs. */
export async function openLedger(
  { keep, resumed }: LedgerHome,
  upstream: Upstream | undefined,
  { host, tell }: Pick<MeterOptions, 'host' | 'tell'>,
): Promise<Ledger> {
  const meter = upstream && (await (await import('./meter.js')).startMeter(upstream, { host, resumed, keep, tell }));
  try {
    const own = openRequestLog(meter?.compare ?? keep);
    return {
      ...own,
      shared: meter?.shared,
      async close() {
        try {
          const trouble = own.close();
          if (trouble && !meter) tell(`${trouble} The sheet will show a request of unknown cost.`);
        } finally {
          await meter?.close();
        }
      },
    };
  } catch (error) {
    await meter?.close();
    throw error;
  }
}
