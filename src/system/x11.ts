import { type EventEmitter, once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { connect, type Socket } from 'node:net';
import { homedir, hostname } from 'node:os';
import { join } from 'node:path';
import type { Size } from '../model/region.js';

/** It returns true to say that it has dealt with the error. */
type Callback<T> = (error: Error | null | undefined, reply?: T) => boolean;

// The x11 package has no types. These cover what is used of it, and a new request is one more line in `Client`.
interface Client extends EventEmitter {
  GetImage(...request: [format: number, window: number, ...box: Box, planes: number, Callback<{ data: Buffer }>]): void;
}
type Box = [x: number, y: number, width: number, height: number];
interface Server {
  client: Client;
  screen: { root: number; root_depth: number; pixel_width: number; pixel_height: number }[];
  format: Record<number, { bits_per_pixel: number }>;
  image_byte_order: number;
}
interface X11 {
  createClient(options: { stream: Socket; auth: { name: string; data: string } }, ready: Callback<Server>): Client;
}

/** A connection to one screen of a display. */
export interface XScreen extends Size {
  /** Whether its pictures are blue, green, red and a spare byte for each pixel, as with 24-bit colour. */
  isBgr0: boolean;
  /** The whole screen now. @throws once the server has gone or has shrunk it. */
  picture(): Promise<Buffer>;
  close(): void;
}

const LOCAL_DISPLAY = /^(?:unix)?:(\d+)(?:\.(\d+))?$/;
const COOKIE = 'MIT-MAGIC-COOKIE-1';
const ANY_HOST = 0xffff;
const LOW_BYTE_FIRST = 0;
const Z_PIXMAP = 2;
const ALL_PLANES = 0xffffffff;

export const isLocalDisplay = (display: string) => LOCAL_DISPLAY.test(display);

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

/** The package's own search prints warnings, and throws where nothing can catch it if the file is unreadable. */
function findAuthority(number: string): { name: string; data: string } {
  const file = process.env.XAUTHORITY || join(homedir(), '.Xauthority');
  const cookie = existsSync(file) ? cookieIn(readFileSync(file), number) : undefined;
  return cookie ? { name: COOKIE, data: cookie.toString('latin1') } : { name: '', data: '' };
}

/** Makes promises of requests. The package would leave one unanswered for ever once its socket had closed. */
function awaitReplies(socket: Socket) {
  const waiting = new Set<(error: Error) => void>();
  const gone = () => socket.errored ?? new Error('the X server hung up');
  socket.once('close', () => {
    for (const reject of waiting) reject(gone());
  });
  return <T>(send: (callback: Callback<T>) => void) =>
    new Promise<T>((resolve, reject) => {
      if (socket.destroyed) return reject(gone());
      waiting.add(reject);
      send((error, reply) => {
        waiting.delete(reject);
        if (error) reject(error);
        else resolve(reply as T);
        return true;
      });
    });
}

/** Connects to a display on this machine. @throws a system error, or an Error whose message is the cause. */
export async function openScreen(display: string, patienceMs: number): Promise<XScreen> {
  const [, number, screenNumber = '0'] = LOCAL_DISPLAY.exec(display) ?? [];
  if (number === undefined) throw new Error('it is not on this machine');
  const x11: X11 = createRequire(import.meta.url)('x11');
  const auth = findAuthority(number);
  // Left to connect by itself, the package would try a TCP port when there is no socket.
  const stream = connect(`/tmp/.X11-unix/X${number}`).on('error', () => {});
  const timer = setTimeout(() => stream.destroy(new Error('it does not answer')), patienceMs);
  try {
    await once(stream, 'connect');
    const request = awaitReplies(stream);
    const server = await request<Server>((ready) => {
      const refused = () => ready(Object.assign(new Error('it refused'), { code: 'EACCES' }));
      x11
        .createClient({ stream, auth }, ready)
        .once('error', refused)
        .on('error', () => {});
    });
    const screen = server.screen[Number(screenNumber)];
    if (!screen) throw new Error(`it has no screen ${Number(screenNumber)}`);
    const { root, root_depth: depth, pixel_width: width, pixel_height: height } = screen;
    const isBgr0 =
      depth === 24 && server.format[24]?.bits_per_pixel === 32 && server.image_byte_order === LOW_BYTE_FIRST;
    const picture = () =>
      request<{ data: Buffer }>((reply) => {
        server.client.GetImage(Z_PIXMAP, root, 0, 0, width, height, ALL_PLANES, reply);
      }).then(({ data }) => data);
    return { width, height, isBgr0, picture, close: () => stream.destroy() };
  } catch (error) {
    stream.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
