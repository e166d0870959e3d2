import { validate } from '../../model/generated/request.js';
import { LIMITS } from '../../model/limits.js';
import type { Shared } from '../agent/invocation.js';
import { MOST_LEDGER_BYTES } from '../agent/request-log.js';
import { startProxy } from './proxy.js';
import { describeFailure, type Exchange } from './relay.js';
import { holdsKey, meterVariables, type Upstream } from './upstream.js';

/** One episode's meter. */
export interface Meter {
  /** The variables that send an agent's SDK through this meter, the port that it must reach, and the real keys. */
  shared: Shared;
  /** Hears the lines of the agent's own ledger. They are only counted, since they would repeat the meter's. */
  compare(lines: string): void;
  /** Waits for the answers that are under way, and ends the ledger. @throws what `keep` threw. */
  close(): Promise<void>;
}

export interface MeterOptions {
  /** The address to listen on: loopback, or a container's bridge. */
  host: string;
  /** Whether the episode was interrupted, perhaps in mid-request. */
  resumed: boolean;
  /** Adds lines to the episode's request ledger. */
  keep(lines: string): void;
  tell(notice: string): void;
}

/** Statuses by which an API turns a request away before a model sees it. After any other, it may have been billed. */
const isRefusal = (status: number) =>
  (status >= 300 && status < 500 && status !== 408 && status !== 499) || status === 503 || status === 529;

function entryOf(model: string, { reached, status, billing: { usage, ...billing } = {}, failure }: Exchange) {
  const isFree = !usage && (status === undefined ? !reached : isRefusal(status));
  if (isFree) return { model, status, billed: false };
  const { service_tier, fees, pending } = billing;
  const partial = usage && (pending || failure) ? true : undefined;
  return { model, status, usage: usage ?? null, service_tier, fees, partial };
}

function adviceFor({ reached, status = 0, billing, failure }: Exchange, { url, name }: Upstream): string | undefined {
  if (failure) return reached ? undefined : `The meter cannot reach ${url.host}: ${describeFailure(failure)}.`;
  if (status === 401) return `${url.host} refused the meter's key.`;
  if (status >= 300 || billing?.usage) return undefined;
  const cure = name === 'openai' ? ' A streamed chat has usage only if it sets stream_options.include_usage.' : '';
  return `An answer came with no usage, so the cost will be a floor.${cure}`;
}

export async function startMeter(upstream: Upstream, { host, resumed, keep, tell }: MeterOptions): Promise<Meter> {
  const told = new Set<string>();
  const failures: unknown[] = [];
  let metered = 0;
  let logged = 0;
  let bytes = 0;

  /** Makes the cost a floor, without adding a request. */
  const markGap = (gap: string) => keep(`${JSON.stringify({ gap })}\n`);

  function write(model = 'unknown', exchange: Exchange): void {
    metered++;
    const entry = entryOf(model, exchange);
    const text = JSON.stringify(entry);
    const isFit = validate(entry) && text.length < LIMITS.lineBytes && !holdsKey(upstream, text);
    const line = `${isFit ? text : JSON.stringify({ model: 'unknown', usage: null })}\n`;
    bytes += line.length;
    if (bytes <= MOST_LEDGER_BYTES) keep(line);
    const advice = adviceFor(exchange, upstream);
    if (!advice || told.has(advice)) return;
    told.add(advice);
    tell(advice);
  }

  if (resumed) markGap('The episode was interrupted.');
  const proxy = await startProxy(upstream, host, (model, exchange) => {
    try {
      write(model, exchange);
    } catch (error) {
      failures[0] ??= error;
    }
  });
  return {
    shared: { env: meterVariables(process.env, upstream, proxy), ports: [proxy.port], withheld: upstream.secrets },
    compare(lines) {
      logged += lines.split('\n').length - 1;
    },
    async close() {
      await proxy.close();
      if (failures.length > 0) throw failures[0];
      if (bytes > MOST_LEDGER_BYTES) markGap('The ledger is full.');
      if (logged > metered) {
        markGap('The agent logged more requests than came through the meter.');
        tell(`The agent logged ${logged} requests and the meter saw ${metered}, so the cost will be a floor.`);
      } else if (metered === 0 && !resumed) {
        markGap('No request came through the meter.');
        tell(`No request came through the meter. The agent must use ${upstream.provider.urlVariables[0]}.`);
      }
    },
  };
}
