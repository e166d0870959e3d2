// The agents of the connections benchmark. Each times itself, and adds one line to a file.
import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import x11 from 'x11';

const [job, file] = process.argv.slice(2);
const { TICKPROOF_PACE, TICKPROOF_MCP_URL, WIDTH, HEIGHT } = process.env;
const Z_PIXMAP = 2;
const F1 = 67;
const WARM_UP = 20;
const WATCH_MS = 2500;

async function timed(times, work) {
  const all = [];
  while (all.length < WARM_UP + times) {
    const began = performance.now();
    await work();
    all.push(performance.now() - began);
  }
  return all.slice(WARM_UP);
}

async function openDisplay() {
  const { client, screen } = await new Promise((resolve) => x11.createClient((_, display) => resolve(display)));
  const getImage = promisify(client.GetImage).bind(client);
  const read = async (...box) => (await getImage(Z_PIXMAP, screen[0].root, ...box, 0xffffffff)).data;
  return { root: screen[0].root, client, read, extension: promisify(client.require).bind(client) };
}

function scrotAfter(...click) {
  const turn = TICKPROOF_PACE.startsWith('ticks') ? ['key', '--delay', '0', 'F1'] : [];
  return timed(50, () => {
    execFileSync('xdotool', ['mousemove', '5', '100', ...click, ...turn]);
    execFileSync('scrot', ['--overwrite', 'screen.png']);
    readFileSync('screen.png');
  });
}

const JOBS = {
  // A frame arrives whole, so a change in one strip is the new picture. The road scrolls there, or the pointer moves.
  async turns() {
    const { root, read, extension } = await openDisplay();
    const xtest = await extension('xtest');
    const readStrip = () => read(0, 200, Number(WIDTH), 48);
    let strip = await readStrip();
    let x = 0;
    return timed(100, async () => {
      xtest.FakeInput(xtest.MotionNotify, 0, 0, root, ++x, 205);
      for (const change of [xtest.KeyPress, xtest.KeyRelease]) xtest.FakeInput(change, F1, 0, root, 0, 0);
      for (const before = strip; strip.equals(before); ) strip = await readStrip();
    });
  },
  click: () => scrotAfter('click', '1'),
  press: () => scrotAfter('mousedown', '1', 'mouseup', '1'),
  async mcp() {
    const { Client, StreamableHTTPClientTransport } = await import('@modelcontextprotocol/client');
    const client = new Client({ name: 'bench', version: '1' });
    await client.connect(new StreamableHTTPClientTransport(new URL(TICKPROOF_MCP_URL)));
    return timed(200, async () => {
      const { content } = await client.callTool({ name: 'left_click', arguments: { coordinate: [5, 100] } });
      if (content[0].type !== 'image') throw new Error('The click gave no picture.');
    });
  },
  // The server reports each drawing, so this counts the pictures that the display really showed.
  async watch() {
    const { root, client, read, extension } = await openDisplay();
    const damage = await extension('damage');
    const id = client.AllocID();
    const drawn = [];
    damage.Create(id, root, damage.ReportLevel.RawRectangles);
    client.on('event', ({ name }) => name === 'DamageNotify' && drawn.push(performance.now()));
    setInterval(read, 100, 0, 0, Number(WIDTH), Number(HEIGHT));
    await new Promise((resolve) => setTimeout(resolve, WATCH_MS));
    return { gaps: drawn.slice(2).map((at, index) => at - drawn[index + 1]) };
  },
};

appendFileSync(file, `${JSON.stringify(await JOBS[job]())}\n`);
// On a clock an agent that stays idle is timed out, which ends the episode sooner than its exit would.
if (TICKPROOF_PACE.startsWith('ticks')) process.exit(0);
setInterval(() => {}, 1000);
