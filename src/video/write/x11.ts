import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { homedir, hostname } from 'node:os';
import { join } from 'node:path';
import { LIMITS } from '../../model/limits.js';

// As much of the X protocol as it takes to read a local screen. Some builds of ffmpeg, such as conda-forge's, cannot.

export interface XScreen {
  width: number;
  height: number;
  /** The whole screen now, as blue, green, red and a spare byte. @throws once the server has gone or has shrunk it. */
  picture(): Promise<Buffer[]>;
  close(): void;
}

const COOKIE = 'MIT-MAGIC-COOKIE-1';
const ANY_HOST = 0xffff;
const [SUCCESS, ERROR, REPLY] = [1, 0, 1];
const [GET_IMAGE, Z_PIXMAP] = [73, 2];

const padded = (length: number) => (length + 3) & ~3;

/** The cookie for a local display in an authority file, whose entries are a family and four counted strings. */
export function cookieIn(file: Buffer, number: string): Buffer | undefined {
  for (let at = 0; at + 2 <= file.length; ) {
    const family = file.readUInt16BE(at);
    const fields: Buffer[] = [];
    for (at += 2; fields.length < 4 && at + 2 <= file.length; at += 2 + file.readUInt16BE(at)) {
      fields.push(file.subarray(at + 2, at + 2 + file.readUInt16BE(at)));
    }
    const [host, display, name] = fields.map(String);
    const here = (family === ANY_HOST || host === hostname()) && (display === number || display === '');
    if (here && name === COOKIE) return fields[3];
  }
  return undefined;
}

function greeting(number: string): Buffer {
  const authority = process.env.XAUTHORITY || join(homedir(), '.Xauthority');
  const cookie = existsSync(authority) ? cookieIn(readFileSync(authority), number) : undefined;
  const [name, data] = cookie ? [COOKIE, cookie] : ['', Buffer.alloc(0)];
  const bytes = Buffer.alloc(12 + padded(name.length) + padded(data.length));
  // Little-endian, version 11.0.
  bytes.write('l');
  bytes.writeUInt16LE(11, 2);
  bytes.writeUInt16LE(name.length, 6);
  bytes.writeUInt16LE(data.length, 8);
  bytes.write(name, 12);
  data.copy(bytes, 12 + padded(name.length));
  return bytes;
}

/** Reads exact lengths from a socket, in the pieces that they came in. */
function readerOf(socket: Socket): (length: number) => Promise<Buffer[]> {
  const incoming: AsyncIterator<Buffer> = socket[Symbol.asyncIterator]();
  let rest: Buffer = Buffer.alloc(0);
  return async (length) => {
    const pieces = [];
    for (let left = length; left > 0; ) {
      if (rest.length === 0) {
        const next = await incoming.next();
        if (next.done) throw new Error('the X server hung up');
        rest = next.value;
      }
      const piece = rest.subarray(0, left);
      pieces.push(piece);
      rest = rest.subarray(piece.length);
      left -= piece.length;
    }
    return pieces;
  };
}

/** Finds a screen's root window in the server's description of itself. */
function rootIn(setup: Buffer, screen: number): { window: number; width: number; height: number } {
  if (screen >= setup.readUInt8(20)) throw new Error(`it has no screen ${screen}`);
  const formats = 32 + padded(setup.readUInt16LE(16));
  let at = formats + 8 * setup.readUInt8(21);
  const lowByteFirst = setup[22] === 0;
  const wide = Array.from({ length: setup.readUInt8(21) }, (_, n) => formats + 8 * n).some(
    (format) => setup[format] === 24 && setup[format + 1] === 32,
  );
  for (let passed = 0; passed < screen; passed++) {
    const depths = setup.readUInt8(at + 39);
    at += 40;
    for (let depth = 0; depth < depths; depth++) at += 8 + 24 * setup.readUInt16LE(at + 2);
  }
  const [width, height] = [setup.readUInt16LE(at + 20), setup.readUInt16LE(at + 22)];
  if (setup[at + 38] !== 24 || !wide || !lowByteFirst)
    throw new Error('without x11grab in ffmpeg, it must have 24-bit colour');
  if (width * height > LIMITS.framePixels) throw new Error(`it has more than ${LIMITS.framePixels} pixels`);
  return { window: setup.readUInt32LE(at), width, height };
}

/** Connects to a display on this machine. @throws a system error, or an Error whose message is the cause. */
export async function openScreen(display: string, patienceMs: number): Promise<XScreen> {
  const [, number, screen = '0'] = /^(?:unix)?:(\d+)(?:\.(\d+))?$/.exec(display) ?? [];
  if (number === undefined) throw new Error('without x11grab in ffmpeg, it must be on this machine');
  const hello = greeting(number);
  const socket = connect(`/tmp/.X11-unix/X${number}`).on('error', () => {});
  const timer = setTimeout(() => socket.destroy(new Error('it does not answer')), patienceMs);
  try {
    await once(socket, 'connect');
    const read = readerOf(socket);
    socket.write(hello);
    const head = Buffer.concat(await read(8));
    if (head[0] !== SUCCESS) throw Object.assign(new Error('it refused'), { code: 'EACCES' });
    const { window, width, height } = rootIn(Buffer.concat(await read(4 * head.readUInt16LE(6))), Number(screen));

    const request = Buffer.from([GET_IMAGE, Z_PIXMAP, 5, 0, ...new Array(12).fill(0), 255, 255, 255, 255]);
    request.writeUInt32LE(window, 4);
    request.writeUInt16LE(width, 12);
    request.writeUInt16LE(height, 14);
    const picture = async () => {
      socket.write(request);
      for (;;) {
        // Anything else is an event. Every client hears of a new keyboard map, as when xdotool types.
        const [kind] = Buffer.concat(await read(32));
        if (kind === REPLY) return read(4 * width * height);
        if (kind === ERROR) throw new Error('it refused to give its picture');
      }
    };
    return { width, height, picture, close: () => socket.destroy() };
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
