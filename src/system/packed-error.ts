// An error that is thrown in a thread arrives without its class, its code and its hint. This is sent in its place.
import { type ErrorCode, UsageError, type Wording, worded } from '../model/errors.js';

export interface PackedError {
  packedError: { code: ErrorCode; message: string; hint?: string };
}

/** Options' names go between NULs, to be spelt by whichever interface shows the error. */
const pack = (wording: Wording) => worded(wording, (name) => `\0${name}\0`);

function unpack(text: string): Wording {
  return (option) => text.replace(/\0(\w+)\0/g, (_, name: string) => option(name));
}

/** @throws any error that is not the user's to put right. */
export function packError(error: unknown): PackedError {
  if (!(error instanceof UsageError)) throw error;
  const { message, hint } = error.wording;
  return { packedError: { code: error.code, message: pack(message), hint: hint && pack(hint) } };
}

export function unpackError({ packedError: { code, message, hint } }: PackedError): UsageError {
  return new UsageError(unpack(message), { code, hint: hint && unpack(hint) });
}
