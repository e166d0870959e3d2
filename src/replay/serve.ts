import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Engine, Frame, LiveEngine } from '../model/engine.js';
import { ProblemError } from '../model/errors.js';
import type { EngineRefusal, EngineReply } from '../model/generated/engine-reply.js';
import { validate } from '../model/generated/engine-request.js';
import { parseJson } from '../model/json.js';
import { replayerOf } from './live.js';
import { ENGINE_PROTOCOL } from './protocol.js';

type Send = (reply: EngineReply, bytes?: Uint8Array) => Promise<void>;

/** Keeps standard output for the protocol. Whatever the game prints goes to standard error. */
function takeOutput(): Send {
  const { stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  stdout.write = stderr.write.bind(stderr);
  return async (reply, bytes = new Uint8Array()) => {
    // A copy, since a session may reuse the bytes of its frame.
    if (!write(Buffer.concat([Buffer.from(`${JSON.stringify(reply)}\n`), bytes]))) await once(stdout, 'drain');
  };
}

function toRefusal(name: string, error: unknown): EngineRefusal {
  if (error instanceof ProblemError) {
    const { code, message, tick } = error.problem;
    if (code === 'bad-input' || code === 'engine-missing')
      return { type: 'error', code, message: message.slice(0, 2000), tick };
  }
  process.stderr.write(`${error instanceof Error ? error.stack : error}\n`);
  return { type: 'error', code: 'engine-failed', message: `The ${name} engine failed. Its standard error says why.` };
}

async function answer(engine: Engine, line: string, send: Send): Promise<EngineReply> {
  const { digests, frames, ...request } = parseJson(line, validate, 'The request');
  const each = (tick: number, { width, height, rgb }: Frame) => send({ type: 'frame', tick, width, height }, rgb);
  const wants = { ...(digests && { digests }), ...(frames && { frames: { ...frames, each } }) };
  return { type: 'result', ...(await engine.replay(request, wants)) };
}

/** Makes this process an engine that `verify` can be given as a command. It returns when standard input closes. */
export async function serveEngine(live: LiveEngine): Promise<void> {
  const engine = replayerOf(live);
  const send = takeOutput();
  await send({ type: 'hello', protocol: ENGINE_PROTOCOL, digests: ['rgb', 'flat'] });
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
    await send(await answer(engine, line, send).catch((error: unknown) => toRefusal(live.name, error)));
  }
}
