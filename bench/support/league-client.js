// A league's protocol, as its manual gives it, with no more work than any client has to do.
import { createHash, createPrivateKey, createPublicKey, randomBytes, sign } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { inflateSync } from 'node:zlib';
import { WebSocket } from 'ws';

/** The entrant with that key, at a league. */
export async function entrantAt(url, keyFile) {
  const key = createPrivateKey(readFileSync(keyFile));
  const publicKey = createPublicKey(key).export({ type: 'spki', format: 'der' }).toString('base64');
  const { host } = new URL(url);
  const { key: league } = await (await fetch(`${url}/api/league`)).json();

  function authorization(method, path, body = '') {
    const digest = `sha256:${createHash('sha256').update(body).digest('hex')}`;
    const facts = [Math.floor(Date.now() / 1000), randomBytes(16).toString('hex'), digest];
    const signed = Buffer.from(['tickproof-request/1', league, host, method, path, ...facts].join('\n'));
    return ['Tickproof', publicKey, host, ...facts, sign(null, signed, key).toString('base64')].join(' ');
  }

  return {
    async startAttempt(asked) {
      const body = JSON.stringify({ token: randomBytes(16).toString('hex'), agent: { name: 'agent' }, ...asked });
      const headers = {
        authorization: authorization('POST', '/api/attempts', body),
        'content-type': 'application/json',
      };
      const answer = await fetch(`${url}/api/attempts`, { method: 'POST', headers, body });
      if (!answer.ok) throw new Error(await answer.text());
      return answer.json();
    },
    connect({ id }, place) {
      const path = `/api/attempts/${id}/episodes/${place}`;
      return new WebSocket(url + path, { headers: { authorization: authorization('GET', path) } });
    },
  };
}

/** Inflates a picture's rows into their places on the screen. */
function draw(png, bands, { width, height, rgb }) {
  const stride = 3 * width;
  const size = (stride + 1) * png.readUInt32BE(20);
  const rows = inflateSync(png.subarray(41, -16), { chunkSize: size + 64 });
  let from = 1;
  for (const [first, count] of bands ?? [[0, height]]) {
    for (let y = first; y < first + count; y++, from += stride + 1) {
      rgb.set(new Uint8Array(rows.buffer, rows.byteOffset + from, stride), y * stride);
    }
  }
}

/** Plays an episode to its seal over one connection. `agent` is asked once each picture is on the screen. */
export function playEpisode(socket, agent) {
  const send = (message) => socket.send(JSON.stringify(message));
  let screen;
  socket.on('message', async (data, isPicture) => {
    const end = isPicture ? data.indexOf('\n') : data.length;
    const { type, briefing, rows, nonce, tick } = JSON.parse(data.subarray(0, end));
    if (type === 'over') send({ type: 'finish' });
    if (type === 'ready') {
      screen = { ...briefing.screen, rgb: new Uint8Array(3 * briefing.screen.width * briefing.screen.height) };
      send({ type: 'start', pictures: 'changes' });
    }
    if (!isPicture) return;
    if (rows?.length !== 0) draw(data.subarray(end + 1), rows, screen);
    send({ type: 'reply', nonce, actions: await agent({ nonce, tick, screen }) });
  });
  return new Promise((resolve, reject) => {
    socket.on('error', reject);
    socket.on('close', (code) => (code === 1000 ? resolve() : reject(new Error(`The league hung up with ${code}.`))));
  });
}
