// Clients that break a league's limits, or stay just inside them, and come back as soon as they are sent away.
// `node rude-clients.js URL FOLDER KIND...` plays with the admitted keys FOLDER/KIND.pem until its input ends, and then
// prints how often each kind was hung up on, and after how long at the median.
import { once } from 'node:events';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { entrantAt } from './league-client.js';

const [url, folder, ...kinds] = process.argv.slice(2);
const { hostname, port } = new URL(url);
/** As many as an entrant has by default. */
const EPISODES = 4;
const HALF_SENT = 200;
/** It comes to several times the requests that a key may make. */
const PAUSE_MS = 100;

const lasted = Object.fromEntries(kinds.map((kind) => [kind, []]));

/** Has `visit` come again and again. It gives a socket, which is timed until it closes. */
async function keepComing(kind, visit) {
  for (;;) {
    const began = performance.now();
    const socket = visit().on('error', () => {});
    await new Promise((resolve) => socket.on('close', resolve));
    lasted[kind].push(performance.now() - began);
    await sleep(PAUSE_MS);
  }
}

/** Writes `bytes` to each of an attempt's episodes every 10 ms, unless the last are still on their way. */
async function playing(kind, pace, bytes, { isDeaf = false } = {}) {
  const entrant = await entrantAt(url, join(folder, `${kind}.pem`));
  const attempt = await entrant.startAttempt({ rubric: 'long', timing: 'episode', pace });
  for (let place = 0; place < EPISODES; place++) {
    void keepComing(kind, () => {
      const socket = entrant.connect(attempt, place);
      socket.on('upgrade', ({ socket: wire }) => {
        socket.once('message', () => {
          socket.send('{"type":"start"}');
          if (isDeaf) socket.pause();
          const timer = setInterval(() => wire.writableLength === 0 && wire.write(bytes), 10);
          socket.on('close', () => clearInterval(timer));
        });
      });
      return socket;
    });
  }
}

/** Messages are framed once, with a mask of zeros, since real clients of this kind spend their own machines' time. */
function framed(count, text) {
  const frame = Buffer.concat([Buffer.of(0x81, 0x80 | text.length, 0, 0, 0, 0), Buffer.from(text)]);
  return Buffer.alloc(count * frame.length, frame);
}
const HUGE = Buffer.alloc(14 + 0x40_0000);
HUGE.set([0x82, 0xff, 0, 0, 0, 0, 0, 0x40]);

const KINDS = {
  flood: () => playing('flood', 'clock:60', framed(1000, '{"type":"act","actions":[]}')),
  busy: () => playing('busy', 'clock:60', framed(19, '{"type":"act","actions":["move 1 1"]}')),
  huge: () => playing('huge', 'clock:60', HUGE),
  deaf: () => playing('deaf', 'ticks:1', framed(19, '{"type":"observe"}'), { isDeaf: true }),
  half() {
    const starts = [
      '',
      'GET /healthz HTTP/1.1\r\nHost: a\r\n',
      'POST /api/attempts HTTP/1.1\r\nContent-Length: 99\r\n',
    ];
    for (let at = 0; at < HALF_SENT; at++) {
      void keepComing('half', () => {
        const socket = createConnection(port, hostname).resume();
        socket.write(starts[at % starts.length]);
        return socket;
      });
    }
  },
};

await Promise.all(kinds.map((kind) => KINDS[kind]()));
console.log('begun');
await once(process.stdin.resume(), 'end');
const summary = (times) => ({ times: times.length, medianMs: times.sort((a, b) => a - b)[times.length >> 1] });
console.log(JSON.stringify(kinds.map((kind) => ({ kind, ...summary(lasted[kind]) }))));
process.exit();
