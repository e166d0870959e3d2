import { hash } from 'node:crypto';
import { compareText } from '../model/cell.js';
import { digestOf, hexOf } from '../model/digest.js';
import { EvidenceError, messageOf } from '../model/errors.js';
import { validate as isEnvelope } from '../model/generated/envelope.js';
import { validate as isStatement, type Predicate, type Statement } from '../model/generated/statement.js';
import { conform, formatJson, parseJson } from '../model/json.js';
import { fingerprintOf, parsePublicKey, signatureHolds } from './public-key.js';

const PAYLOAD_TYPE = 'application/vnd.in-toto+json';

export interface SigningKey {
  /** The base64 of the public half's SPKI form. */
  publicKey: string;
  sign(message: Uint8Array): Uint8Array;
}

/** The fields of the predicate that each kind of seal has, besides its signer. */
interface Fields {
  run: 'started';
  episode: 'run' | 'episode' | 'attempts';
  progress: Fields['episode'] | 'logs' | 'interruptions' | 'state';
  submission: 'witnessed' | 'agent';
  sheet: 'verifiedAt' | 'host';
  review: 'review';
  receipt: 'receipt';
}

/** Each kind has its own predicate type, so that one cannot stand in for another. */
export type SealKind = keyof Fields;

/** What a seal of one kind states. */
export type Stated<Kind extends SealKind> = Pick<Predicate, Fields[Kind]>;

/** A seal whose signature holds. For several kinds it is a union, which `kind` tells apart. */
export type Seal<Kind extends SealKind = SealKind> = {
  [Each in Kind]: {
    kind: Each;
    /** Each sealed file's digest, by name. */
    subjects: Map<string, string>;
    predicate: Stated<Each> & Pick<Predicate, 'signer'>;
    /** The digest of the signed statement. A seal is known by this, never by its signature. */
    digest: string;
  };
}[Kind];

export function predicateType(kind: SealKind): string {
  return `urn:tickproof:seal:${kind}:1`;
}

/** The bytes that DSSE signs. */
function signedBytes(payload: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${PAYLOAD_TYPE.length} ${PAYLOAD_TYPE} ${payload.length} `), payload]);
}

/** The text of a seal. The same arguments give the same bytes. @throws if no reader would take the predicate. */
export function makeSeal<Kind extends SealKind>(
  kind: Kind,
  subjects: Iterable<[name: string, digest: string]>,
  predicate: Stated<Kind>,
  key: SigningKey,
): string {
  const statement: Statement = {
    _type: 'https://in-toto.io/Statement/v1',
    subject: [...subjects]
      .sort(([a], [b]) => compareText(a, b))
      .map(([name, digest]) => ({ name, digest: { sha256: hexOf(digest) } })),
    predicateType: predicateType(kind),
    predicate: { ...predicate, signer: key.publicKey },
  };
  const payload = Buffer.from(JSON.stringify(conform(statement, isStatement, `The ${kind}'s seal`)));
  const sig = Buffer.from(key.sign(signedBytes(payload))).toString('base64');
  return formatJson({
    payload: payload.toString('base64'),
    payloadType: PAYLOAD_TYPE,
    signatures: [{ keyid: fingerprintOf(key.publicKey), sig }],
  });
}

/** Either alphabet will do. Node's decoder skips what it does not know, so the result is encoded again and compared. */
function decodeBase64(text: string): Buffer | null {
  const bytes = Buffer.from(text, 'base64');
  const plain = text.replaceAll('-', '+').replaceAll('_', '/');
  const again = bytes.toString('base64');
  return plain === again || plain === again.replaceAll('=', '') ? bytes : null;
}

/**
 * Checks a seal against the key that it names. Whether that key is trusted is the caller's question.
 * @throws EvidenceError unless it holds and is of one of the kinds.
 */
export function openSeal<Kind extends SealKind>(
  bytes: Uint8Array | string,
  kinds: readonly Kind[],
  file: string,
): Seal<Kind> {
  const invalid = (cause: string) => new EvidenceError('seal-invalid', `${file} does not hold: ${cause}.`, { file });
  const envelope = parseJson(bytes, isEnvelope, file);
  const payload = decodeBase64(envelope.payload);
  if (!payload) throw invalid('its payload is not base64');
  if (envelope.payloadType !== PAYLOAD_TYPE) throw invalid('it is not an in-toto statement');

  // The key travels inside the statement, so nothing else in it is used until the signature has been checked.
  let statement: Statement;
  try {
    statement = parseJson(payload, isStatement, 'its statement');
  } catch (error) {
    throw invalid(messageOf(error).replace(/\.$/, ''));
  }
  const { signer } = statement.predicate;
  if (parsePublicKey(signer) !== signer) throw invalid('its signer is not an Ed25519 key');
  const message = signedBytes(payload);
  const signed = envelope.signatures.some(({ keyid, sig }) => {
    const signature = decodeBase64(sig);
    return signature && (!keyid || keyid === fingerprintOf(signer)) && signatureHolds(signer, message, signature);
  });
  if (!signed) throw invalid('its signature is wrong, so it was changed after it was signed');

  const kind = kinds.find((each) => predicateType(each) === statement.predicateType);
  if (!kind) throw invalid(`it is not a seal of the kind "${kinds[0]}"`);
  const subjects = new Map(statement.subject.map(({ name, digest }) => [name, `sha256:${digest.sha256}`]));
  if (subjects.size !== statement.subject.length) throw invalid('it lists a file twice');
  return { kind, subjects, predicate: statement.predicate, digest: digestOf(payload) };
}

/** A seal as the smallest Sigstore bundle that cosign accepts. */
export function sigstoreBundle(seal: string, publicKey: string): string {
  return formatJson({
    mediaType: 'application/vnd.dev.sigstore.bundle.v0.3+json',
    verificationMaterial: { publicKey: { hint: hash('sha256', Buffer.from(publicKey, 'base64'), 'base64') } },
    dsseEnvelope: JSON.parse(seal),
  });
}
