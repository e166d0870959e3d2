// Clients that break a league's limits, or stay just inside them, and come back as soon as they are sent away.
// `node rude-clients.js URL FOLDER KIND...` plays with the admitted keys FOLDER/KIND.pem until its input ends, and then
// prints how often each kind was hung up on, and after how long at the median.
import { once } from 'node:events';
import { createConnection } from 'node:net';
import { setPriority } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { entrantAt } from './league-client.js';

const [url, folder, ...kinds] = process.argv.slice(2);
const { hostname, port } = new URL(url);
/** As many as an entrant has by default. */
const EPISODES = 4;
const HALF_SENT = 200;
// Real ones spend their own machines' time.
setPriority(19);

const lasted = Object.fromEntries(kinds.map((kind) => [kind, []]));

/** Runs `visit` again and again. It gives a socket, which is timed until it closes. */
async function keepComing(kind, visit) {
  for (;;) {
    const began = performance.now();
    const socket = visit().on('error', () => {});
    await new Promise((resolve) => socket.on('close', resolve));
    lasted[kind].push(performance.now() - began);
    await sleep(20);
  }
}

/** Has `behave` play each of an attempt's first episodes. It is called every 10 ms while the socket is open. */
async function playing(kind, pace, behave) {
  const entrant = await entrantAt(url, join(folder, `${kind}.pem`));
  const attempt = await entrant.startAttempt({ rubric: 'long', timing: 'episode', pace });
  for (let place = 0; place < EPISODES; place++) {
    void keepComing(kind, () => {
      const socket = entrant.connect(attempt, place);
      socket.once('message', () => {
        socket.send('{"type":"start"}');
        const timer = setInterval(() => socket.bufferedAmount === 0 && behave(socket), 10);
        socket.on('close', () => clearInterval(timer));
      });
      return socket;
    });
  }
}

const sending = (count, message) => (socket) => {
  for (let sent = 0; sent < count; sent++) socket.send(message);
};
const ACT = '{"type":"act","actions":["move 1 1"]}';
const OBSERVE = '{"type":"observe"}';

const KINDS = {
  flood: () => playing('flood', 'clock:60', sending(1000, '{"type":"act","actions":[]}')),
  busy: () => playing('busy', 'clock:60', sending(19, ACT)),
  huge: () => playing('huge', 'clock:60', sending(1, Buffer.alloc(4 * 1024 * 1024))),
  deaf: () =>
    playing('deaf', 'ticks:1', (socket) => {
      socket.pause();
      sending(19, OBSERVE)(socket);
    }),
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
