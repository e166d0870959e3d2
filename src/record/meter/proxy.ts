import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http, { type ClientRequest, type IncomingMessage, type ServerResponse } from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { messageOf, UsageError } from '../../model/errors.js';
import { within } from '../../system/within.js';
import { admit } from './admit.js';
import { isName, modelAskedFor, wholeBody } from './answer.js';
import { type Exchange, refuse, relay } from './relay.js';
import type { Upstream } from './upstream.js';

/** An agent that hangs up has either cancelled its request or been stopped with its episode. This wait tells which. */
const CANCEL_MS = 1000;
/** A game on a clock nearly always ends in mid-request. That request is billed, so its usage is waited for. */
const LAST_ANSWER_MS = 10_000;
/** A connection that has been idle for longer may have been dropped on the way, unnoticed. */
const IDLE_MS = 30_000;

export interface Proxy {
  /** The base URL for the agent's SDK. */
  url: string;
  port: number;
  /** What the agent uses as its key. It opens this proxy and nothing else. */
  token: string;
  /** Takes no more requests, and settles once each one that was taken has been reported. */
  close(waitMs?: number): Promise<void>;
}

/** Hears of each request that may have been billed, when it is over. It must not throw. */
export type OnRequest = (model: string | undefined, exchange: Exchange) => void;

async function listen(server: http.Server, host: string): Promise<number> {
  try {
    await once(server.listen(0, host), 'listening');
    return (server.address() as AddressInfo).port;
  } catch (cause) {
    throw new UsageError(`The meter cannot listen on ${host}: ${messageOf(cause)}.`, { code: 'unavailable', cause });
  }
}

/** Starts a proxy at the address where the agent finds its referee, with a port and a token of its own. */
export async function startProxy(upstream: Upstream, host: string, onRequest: OnRequest): Promise<Proxy> {
  const token = `tickproof-${randomBytes(24).toString('hex')}`;
  const client = upstream.url.protocol === 'https:' ? https : http;
  const agent = new client.Agent({ keepAlive: true, timeout: IDLE_MS });
  const underWay = new Map<ClientRequest, Promise<void>>();
  let closing = false;

  function serve(request: IncomingMessage, response: ServerResponse): void {
    const admitted = admit(request, upstream, token);
    if ('status' in admitted) {
      refuse(response, admitted);
      return;
    }
    const { target: path, headers, endpoint, isFree } = admitted;
    const outgoing = client.request(upstream.url, { method: request.method, path, headers, agent });
    const asked = wholeBody();
    if (!isFree) request.on('data', asked.add);

    function cancel(): void {
      if (underWay.has(outgoing) && !(closing && request.complete)) outgoing.destroy();
    }
    response.on('close', () => {
      if (!response.writableFinished) setTimeout(cancel, CANCEL_MS).unref();
    });

    function report(exchange: Exchange): void {
      underWay.delete(outgoing);
      if (isFree) return;
      // The answer names the model that is billed. Only without that is the request parsed, pictures and all.
      const model =
        exchange.billing?.model ?? /\/models\/([^/:]+):/.exec(endpoint)?.[1] ?? modelAskedFor(asked.finish());
      onRequest(isName(model) ? model : undefined, exchange);
    }
    underWay.set(outgoing, relay(request, outgoing, response, upstream).then(report));
  }

  // The agent's connections last as long as the episode, so that it never sends on one that is being closed.
  const server = http.createServer({ keepAliveTimeout: 0 }, serve);
  const port = await listen(server, host);
  return {
    url: `http://${host}:${port}${upstream.basePath}`,
    port,
    token,
    async close(waitMs = LAST_ANSWER_MS) {
      closing = true;
      server.close();
      server.closeAllConnections();
      await within(waitMs, Promise.all(underWay.values()));
      for (const outgoing of underWay.keys()) outgoing.destroy();
      await Promise.all(underWay.values());
      agent.destroy();
    },
  };
}
