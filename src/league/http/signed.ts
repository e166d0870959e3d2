import { createHash } from 'node:crypto';
import { pipeline, Transform } from 'node:stream';
import type { FastifyRequest, RouteShorthandOptions } from 'fastify';
import { digestOf } from '../../model/digest.js';
import { fingerprintOf } from '../../sign/public-key.js';
import { openRequest, type RequestSignature } from '../../sign/request.js';
import type { Entrant } from '../database/tables.js';
import type { League } from '../league.js';
import { Refusal } from './refusal.js';
import { takingTurns } from './turns.js';

/** How far a request's time may be from the league's. */
const WINDOW_MS = 120_000;
const MINUTE_MS = 60_000;
/** Of the requests that a key may make in a minute, how many times as many are remembered from the last two. */
const MOST_KEPT = 4;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

const signers = new WeakMap<FastifyRequest, { entrant: Entrant; body: string }>();
const admittedKeys = new Set<string>();
const lookingUp = takingTurns(2);
/** One at a time for each key, or requests that come together would all be counted before any was noted. */
const spending = takingTurns(1);

/** Any server can claim this league's key, and pass on what an entrant signs. Only the address tells them apart. */
function checkHost({ url }: League['settings'], host: string, { socket }: FastifyRequest): void {
  const name = host.replace(/:\d+$/, '');
  const own = socket.localAddress?.replace(/^::ffff:/, '');
  const isHere =
    url === undefined ? LOOPBACK.test(name) || [own, `[${own}]`].includes(name) : host === new URL(url).host;
  if (isHere) return;
  const hint = url ? `Use ${url}.` : 'Ask its operator to give its address as "url" in league.json.';
  throw new Refusal('unsigned', 'The request was signed for another address.', hint);
}

function readSignature({ key, settings }: League, request: FastifyRequest): RequestSignature {
  const { headers, method, url } = request;
  const signature = openRequest(headers.authorization ?? '', { league: key.publicKey, method, path: url });
  if (!signature) throw new Refusal('unsigned', 'The request has no signature that holds.');
  checkHost(settings, signature.host, request);
  if (Math.abs(signature.time * 1000 - Date.now()) > WINDOW_MS) {
    throw new Refusal('unsigned', "The request's time is over two minutes from the league's.", 'Set your clock.');
  }
  return signature;
}

/** The database holds each nonce and counts them, so that several servers act as one. */
async function spendNonce({ db, settings }: League, entrant: string, nonce: string): Promise<void> {
  const { taken, kept } = await db
    .selectFrom('nonces')
    .select(({ fn }) => [
      fn
        .countAll<number>()
        .filterWhere('takenAt', '>', Date.now() - MINUTE_MS)
        .as('taken'),
      fn.countAll<number>().as('kept'),
    ])
    .where('entrant', '=', entrant)
    .where('takenAt', '>', Date.now() - 2 * MINUTE_MS)
    .executeTakeFirstOrThrow();
  const { requestsPerMinute } = settings.limits;
  const isOver = taken >= requestsPerMinute;
  const tooMany = () => new Refusal('too-many', `A key may make ${requestsPerMinute} requests a minute.`);
  // A flood costs no writes.
  if (isOver && kept >= MOST_KEPT * requestsPerMinute) throw tooMany();
  // One that is turned away is spent too, or it could be sent again later. It is dated so that it is not counted.
  const spent = { entrant, nonce, takenAt: Date.now() - (isOver ? MINUTE_MS : 0) };
  // Only in a transaction does SQLite wait for its disk on another thread.
  const { numInsertedOrUpdatedRows } = await db.transaction().execute((tx) =>
    tx
      .insertInto('nonces')
      .values(spent)
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirstOrThrow(),
  );
  if (!numInsertedOrUpdatedRows) throw new Refusal('unsigned', 'The request has been sent before.', 'Sign it afresh.');
  if (isOver) throw tooMany();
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
      const isSame = `sha256:${sha.digest('hex')}` === digest;
      done(isSame ? null : new Refusal('unsigned', 'The body is not the one that was signed.'));
    },
  });
}

/** Until a key is known to be admitted, its requests count against their address, before they cost a query. */
async function identify(league: League, request: FastifyRequest) {
  let signature: RequestSignature;
  try {
    signature = readSignature(league, request);
  } catch (error) {
    await request.server.countStranger(request);
    throw error;
  }
  const id = fingerprintOf(signature.key);
  if (!admittedKeys.has(id)) await request.server.countStranger(request);
  const admitted = league.db.selectFrom('entrants').selectAll().where('id', '=', id);
  const entrant = await lookingUp('keys', () => admitted.executeTakeFirst());
  if (!entrant) {
    const hint = "Send the key's .pub file to the league's operator.";
    throw new Refusal('forbidden', `The league has not admitted the key ${id}.`, hint);
  }
  admittedKeys.add(id);
  return { ...signature, entrant };
}

/** So that no flood from an entrant's address can shut them out, even just after a restart. */
export async function learnAdmittedKeys({ db }: League): Promise<void> {
  for (const { id } of await db.selectFrom('entrants').select('id').execute()) admittedKeys.add(id);
}

/** @throws Refusal for a key that the league has stopped taking requests from. */
export function checkStanding({ name, suspendedAt, revoked }: Entrant): void {
  if (revoked) throw new Refusal('forbidden', `${name} was ${revoked} from the league.`);
  if (suspendedAt !== null) throw new Refusal('forbidden', `${name} is suspended from the league.`);
}

/** The options of a route that only admitted keys may call, with `role` if it is given. No body is read before that. */
export function signed(league: League, role?: Entrant['role']) {
  return {
    async onRequest(request) {
      const { entrant, nonce, body } = await identify(league, request);
      await spending(entrant.id, () => spendNonce(league, entrant.id, nonce));
      checkStanding(entrant);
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

export const isSigned = (request: FastifyRequest): boolean => signers.has(request);

function signerOf(request: FastifyRequest) {
  const signer = signers.get(request);
  if (!signer) throw new Error('The route is not signed.');
  return signer;
}

/** Who signed a request to a `signed` route. */
export const entrantOf = (request: FastifyRequest): Entrant => signerOf(request).entrant;

/** The digest that its body must have. A body that is read as a stream is proved only once it has ended. */
export const signedDigest = (request: FastifyRequest): string => signerOf(request).body;
