import { createHash } from 'node:crypto';
import { pipeline, Transform } from 'node:stream';
import type { FastifyRequest, RouteShorthandOptions } from 'fastify';
import { digestOf } from '../../model/digest.js';
import { fingerprintOf } from '../../sign/public-key.js';
import { openRequest, type RequestSignature } from '../../sign/request.js';
import type { Entrant } from '../database/tables.js';
import type { League } from '../league.js';
import { Refusal } from './refusal.js';

/** How far a request's time may be from the league's. */
const WINDOW_MS = 120_000;
const MINUTE_MS = 60_000;

const signers = new WeakMap<FastifyRequest, { entrant: Entrant; body: string }>();

function readSignature({ key, settings }: League, { headers, method, url }: FastifyRequest): RequestSignature {
  const signature = openRequest(headers.authorization ?? '', { league: key.publicKey, method, path: url });
  if (!signature) throw new Refusal('unsigned', 'The request has no signature that holds.');
  if (settings.url !== undefined && signature.host !== new URL(settings.url).host) {
    throw new Refusal('unsigned', 'The request was signed for another address.', `Use ${settings.url}.`);
  }
  if (Math.abs(signature.time * 1000 - Date.now()) > WINDOW_MS) {
    throw new Refusal('unsigned', "The request's time is over two minutes from the league's.", 'Set your clock.');
  }
  return signature;
}

/** The database holds each nonce and counts them, so that several servers act as one. */
async function spendNonce({ db, settings }: League, entrant: string, nonce: string): Promise<void> {
  const { taken } = await db
    .selectFrom('nonces')
    .select((row) => row.fn.countAll<number>().as('taken'))
    .where('entrant', '=', entrant)
    .where('takenAt', '>', Date.now() - MINUTE_MS)
    .executeTakeFirstOrThrow();
  const { requestsPerMinute } = settings.limits;
  const isOver = taken >= requestsPerMinute;
  // One that is turned away is spent too, or it could be sent again later. It is dated so that it is not counted.
  const { numInsertedOrUpdatedRows } = await db
    .insertInto('nonces')
    .values({ entrant, nonce, takenAt: Date.now() - (isOver ? MINUTE_MS : 0) })
    .onConflict((conflict) => conflict.doNothing())
    .executeTakeFirstOrThrow();
  if (!numInsertedOrUpdatedRows) throw new Refusal('unsigned', 'The request has been sent before.', 'Sign it afresh.');
  if (isOver) throw new Refusal('too-many', `A key may make ${requestsPerMinute} requests a minute.`);
}

export async function forgetOldNonces({ db }: League): Promise<void> {
  await db
    .deleteFrom('nonces')
    .where('takenAt', '<', Date.now() - 2 * WINDOW_MS - 2 * MINUTE_MS)
    .execute();
}

/** Passes a body on, and fails at its end unless it is the one that was signed. */
function checkedBody(digest: string): Transform {
  const sha = createHash('sha256');
  return new Transform({
    transform(piece, _, done) {
      sha.update(piece);
      done(null, piece);
    },
    flush(done) {
      const isSigned = `sha256:${sha.digest('hex')}` === digest;
      done(isSigned ? null : new Refusal('unsigned', 'The body is not the one that was signed.'));
    },
  });
}

/** The options of a route that only admitted keys may call, with `role` if it is given. No body is read before that. */
export function signed(league: League, role?: Entrant['role']) {
  return {
    async onRequest(request) {
      const { key, nonce, body } = readSignature(league, request);
      const id = fingerprintOf(key);
      const entrant = await league.db.selectFrom('entrants').selectAll().where('id', '=', id).executeTakeFirst();
      if (!entrant) {
        const hint = "Send the key's .pub file to the league's operator.";
        throw new Refusal('forbidden', `The league has not admitted the key ${id}.`, hint);
      }
      await spendNonce(league, id, nonce);
      if (entrant.suspendedAt !== null) throw new Refusal('forbidden', `${entrant.name} is suspended from the league.`);
      if (role && entrant.role !== role) throw new Refusal('forbidden', `That is for a key with the role ${role}.`);
      signers.set(request, { entrant, body });
    },
    async preParsing(request, _, payload) {
      const body = signedDigest(request);
      const hasBody = request.headers['transfer-encoding'] ?? Number(request.headers['content-length'] ?? 0);
      if (hasBody) return pipeline(payload, checkedBody(body), () => {});
      if (body !== digestOf('')) throw new Refusal('unsigned', 'The body that was signed is missing.');
      return payload;
    },
  } satisfies RouteShorthandOptions;
}

function signerOf(request: FastifyRequest) {
  const signer = signers.get(request);
  if (!signer) throw new Error('The route is not signed.');
  return signer;
}

/** Who signed a request to a `signed` route. */
export const entrantOf = (request: FastifyRequest): Entrant => signerOf(request).entrant;

/** The digest that its body must have. A body that is read as a stream is proved only once it has ended. */
export const signedDigest = (request: FastifyRequest): string => signerOf(request).body;
