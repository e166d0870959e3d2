import { type EventEmitter, once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { connect, type Socket } from 'node:net';
import { homedir, hostname } from 'node:os';
import { join } from 'node:path';
import { errnoOf } from '../model/errors.js';
import type { Size } from '../model/region.js';

/** It returns true to say that it has dealt with the error. */
type Callback<T> = (error: Error | null | undefined, reply?: T) => boolean;

// The x11 package has no types. These cover what is used of it, and a new request is one more line in `Client`.
interface Client extends EventEmitter {
  GetImage(...request: [format: number, window: number, ...box: Box, planes: number, Callback<{ data: Buffer }>]): void;
  /** How the package's extensions send a request that they have packed themselves. */
  seq_num: number;
  pack_stream: { put(requests: Buffer): void; submit(): void };
  AllocID(): number;
  CreatePixmap(id: number, like: number, depth: number, width: number, height: number): void;
  CreateGC(id: number, like: number, values: Values): void;
  CreateWindow(...request: [id: number, parent: number, ...Box, border: 0, depth: 0, kind: 0, visual: 0, Values]): void;
  ConfigureWindow(window: number, values: Values): void;
  MapWindow(window: number): void;
  CopyArea(...request: [from: number, to: number, gc: number, fromX: number, fromY: number, ...Box]): void;
  SetInputFocus(window: number, revertTo: number): void;
  GetInputFocus(reply: Callback<unknown>): void;
  GetKeyboardMapping(first: number, count: number, reply: Callback<number[][]>): void;
  ChangeKeyboardControl(values: Values): void;
  ChangeKeyboardMapping(first: number, perKey: number, keysyms: number[]): void;
  ChangeWindowAttributes(window: number, values: Values): void;
  InternAtom(onlyIfItExists: boolean, name: string, reply: Callback<number>): void;
  SendEvent(to: number, propagate: 0, mask: 0, event: Buffer): void;
  GrabPointer(
    ...request: [window: number, own: 0, mask: 0, 1, 1, confine: 0, cursor: 0, time: 0, Callback<number>]
  ): void;
  GrabServer(): void;
  UngrabServer(): void;
  require<Name extends keyof Extensions>(name: Name, reply: Callback<Extensions[Name]>): void;
}
interface Extensions {
  damage: { Create(id: number, of: number, level: number): void; Subtract(id: number, repair: 0, parts: 0): void };
  xtest: { FakeInput(type: number, detail: number, delay: 0, root: number, x: number, y: number): void };
  shm: { createSegment(bytes: number, reply: Callback<Segment>): void };
  res: { QueryClients(reply: Callback<unknown[]>): void };
  xinput: { AllMasterDevices: number; XISelectEvents(window: number, to: { deviceId: number; mask: string[] }): void };
}
interface Segment {
  buffer: Buffer;
  getImage(...request: [window: number, ...Box, planes: number, format: number, offset: 0, Callback<unknown>]): void;
  detach(done: () => void): void;
}
type Values = Record<string, number>;
type Box = [x: number, y: number, width: number, height: number];
interface Server {
  client: Client;
  screen: { root: number; root_depth: number; pixel_width: number; pixel_height: number }[];
  format: Record<number, { bits_per_pixel: number }>;
  image_byte_order: number;
  min_keycode: number;
  max_keycode: number;
}
interface X11 {
  keySyms: Record<string, { code: number }>;
  eventMask: Record<string, number>;
  createClient(
    options: { display: string; stream: Socket; auth: { name: string; data: string } },
    ready: Callback<Server>,
  ): Client;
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
export const COOKIE = 'MIT-MAGIC-COOKIE-1';
export const ANY_HOST = 0xffff;
const LOW_BYTE_FIRST = 0;
export const Z_PIXMAP = 2;
const ALL_PLANES = 0xffffffff;

export const loadX11 = (): X11 => createRequire(import.meta.url)('x11');

/** The package's socket that can pass a file to the server, where this runtime lets it make one. */
const connectPassingFiles = (path: string): Socket =>
  createRequire(import.meta.url)('x11/lib/fdpass').connect(path) ?? connect(path);

export const socketOf = (number: number | string) => `/tmp/.X11-unix/X${number}`;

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
function findAuthority(number: string, file: string): { name: string; data: string } {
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

const refusal = () => Object.assign(new Error('it refused'), { code: 'EACCES' });

/** A client of one screen of a display. */
export type XConnection = Awaited<ReturnType<typeof connectTo>>;

/** Connects to a display on this machine. @throws a system error, or an Error whose message is the cause. */
export async function connectTo(
  display: string,
  patienceMs: number,
  authority = process.env.XAUTHORITY || join(homedir(), '.Xauthority'),
  { sharesMemory = false } = {},
) {
  const [, number, screenNumber = '0'] = LOCAL_DISPLAY.exec(display) ?? [];
  if (number === undefined) throw new Error('it is not on this machine');
  const x11 = loadX11();
  const auth = findAuthority(number, authority);
  // Left to connect by itself, the package would try a TCP port when there is no socket.
  const stream = (sharesMemory ? connectPassingFiles : connect)(socketOf(number)).on('error', () => {});
  const timer = setTimeout(() => stream.destroy(new Error('it does not answer')), patienceMs);
  try {
    await once(stream, 'connect');
    const request = awaitReplies(stream);
    const server = await request<Server>((ready) => {
      const refused = () => ready(refusal());
      x11
        .createClient({ display: `:${number}`, stream, auth }, ready)
        .once('error', refused)
        .on('error', () => {});
    });
    const screen = server.screen[Number(screenNumber)];
    if (!screen) throw new Error(`it has no screen ${Number(screenNumber)}`);
    const { client } = server;
    /** Settles once the server has done all that was asked, and its events until then have been heard. */
    const sync = () => request((reply) => client.GetInputFocus(reply));
    const extension = <Name extends keyof Extensions>(name: Name) =>
      request<Extensions[Name]>((reply) => client.require(name, reply));
    return { server, client, screen, stream, request, sync, extension };
  } catch (error) {
    stream.destroy();
    // A server that refuses may hang up before the package has written the last of its greeting.
    throw errnoOf(error) === 'EPIPE' ? refusal() : error;
  } finally {
    clearTimeout(timer);
  }
}

/** The whole screen now, in the server's own format. */
export async function takePicture({ client, screen, request }: XConnection): Promise<Buffer> {
  const { data } = await request<{ data: Buffer }>((reply) => {
    client.GetImage(Z_PIXMAP, screen.root, 0, 0, screen.pixel_width, screen.pixel_height, ALL_PLANES, reply);
  });
  return data;
}

/**
 * `takePicture` for a connection that `sharesMemory`, at a fraction of the cost. Each picture takes the place of the
 * last in the same bytes. Where the machine has no memory to share, they come through the socket.
 */
export async function openCamera(
  connection: XConnection,
): Promise<{ take(): Promise<Buffer>; close(): Promise<void> }> {
  const { screen, request, extension } = connection;
  const { root, pixel_width: width, pixel_height: height } = screen;
  const segment = await extension('shm')
    .then((shm) => request<Segment>((reply) => shm.createSegment(width * height * 4, reply)))
    .catch(() => undefined);
  if (!segment) return { take: () => takePicture(connection), close: async () => {} };
  return {
    async take() {
      await request((reply) => segment.getImage(root, 0, 0, width, height, ALL_PLANES, Z_PIXMAP, 0, reply));
      return segment.buffer;
    },
    close: () => request<void>((reply) => segment.detach(() => reply(null))).catch(() => {}),
  };
}

/** `connectTo`, for taking pictures. */
export async function openScreen(display: string, patienceMs: number, authority?: string): Promise<XScreen> {
  const connection = await connectTo(display, patienceMs, authority);
  const { server, screen, stream } = connection;
  const { root_depth: depth, pixel_width: width, pixel_height: height } = screen;
  const isBgr0 = depth === 24 && server.format[24]?.bits_per_pixel === 32 && server.image_byte_order === LOW_BYTE_FIRST;
  return { width, height, isBgr0, picture: () => takePicture(connection), close: () => stream.destroy() };
}
