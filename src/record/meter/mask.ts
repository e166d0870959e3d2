/** How many bytes at the end of `bytes` could be the start of `secret`. */
function openEnd(bytes: Buffer, secret: Buffer): number {
  for (let length = Math.min(secret.length - 1, bytes.length); length > 0; length--) {
    const from = bytes.length - length;
    if (bytes[from] === secret[0] && bytes.compare(secret, 0, length, from) === 0) return length;
  }
  return 0;
}

/**
 * Stars out keys in a body, since some servers quote the one that they were given. The length stays as it was, and
 * only bytes that may begin a key wait for the next piece.
 */
export function keyMask(keys: readonly string[]): { pass(piece: Buffer): Buffer; rest(): Buffer } {
  const secrets = keys.map((key) => Buffer.from(key));
  let held: Buffer = Buffer.alloc(0);
  return {
    pass(piece) {
      const bytes = held.length > 0 ? Buffer.concat([held, piece]) : piece;
      for (const secret of secrets) {
        for (let at = bytes.indexOf(secret); at >= 0; at = bytes.indexOf(secret, at + secret.length)) {
          bytes.fill('*', at, at + secret.length);
        }
      }
      const end = bytes.length - Math.max(0, ...secrets.map((secret) => openEnd(bytes, secret)));
      held = bytes.subarray(end);
      return bytes.subarray(0, end);
    },
    rest: () => held,
  };
}
