// The SDK takes milliseconds to reach a tool, and an input should not wait for that.
import type { IncomingMessage } from 'node:http';
import { z } from 'zod';

const idOfMessage = z.union([z.string(), z.int()]);
const PLAIN_CALL = z.strictObject({
  jsonrpc: z.literal('2.0'),
  id: idOfMessage,
  method: z.literal('tools/call'),
  params: z.strictObject({
    name: z.string(),
    arguments: z.record(z.string(), z.unknown()).optional(),
    _meta: z.looseObject({ progressToken: idOfMessage.optional() }).optional(),
  }),
});

export interface PlainCall {
  name: string;
  given: unknown;
  /** All else that the SDK could refuse the request for. Once it has taken one, it takes any with the same. */
  envelope: string;
}

/** Undefined for any message but one call of a tool, with nothing unusual in it. */
export function readPlainCall({ headers }: IncomingMessage, body: unknown): PlainCall | undefined {
  const { data } = PLAIN_CALL.safeParse(body);
  if (!data) return undefined;
  const { name, arguments: given = {}, _meta: meta = {} } = data.params;
  const { 'content-length': _length, 'mcp-name': named, ...others } = headers;
  const ofProtocol = Object.entries(meta).filter(([key]) => key.startsWith('io.modelcontextprotocol/'));
  return { name, given, envelope: JSON.stringify([others, named === name || named, ofProtocol]) };
}
