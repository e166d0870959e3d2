import proxyAddr from '@fastify/proxy-addr';
import rateLimit from '@fastify/rate-limit';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { League } from '../league.js';
import { Refusal } from './refusal.js';

const ADDRESSES_KEPT = 100_000;

declare module 'fastify' {
  interface FastifyInstance {
    /** Counts a request against its address. @throws Refusal */
    countStranger(request: FastifyRequest): Promise<void>;
  }
}

/** Limits what each address may ask with no key. The server must have been given the proxies as `trustProxy`. */
export async function limitAddresses(
  app: FastifyInstance,
  { settings }: League,
  isKnown: (request: FastifyRequest) => boolean,
): Promise<void> {
  const max = settings.limits.addressRequestsPerMinute;
  const isProxy = proxyAddr.compile(settings.proxies);
  // A proxy that names nobody speaks for every visitor, and one of them could use up the limit of all.
  const allowList = ({ ip }: FastifyRequest) => ip === undefined || isProxy(ip, 0);
  await app.register(rateLimit, { global: false, max, timeWindow: 60_000, cache: ADDRESSES_KEPT, allowList });
  const count = app.createRateLimit();
  app.decorate('countStranger', async (request) => {
    const counted = await count(request);
    if (counted.isAllowed || !counted.isExceeded) return;
    const message = `An address may make ${max} requests a minute with no key.`;
    throw new Refusal('too-many', message, 'Try again in a minute.', counted.ttlInSeconds);
  });
  app.addHook('preParsing', async (request) => {
    if (!isKnown(request)) await app.countStranger(request);
  });
}
