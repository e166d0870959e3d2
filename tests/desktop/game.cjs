// A stand-in for a real game. Space scores a point, G grabs the pointer, Q quits and K crashes.
// It will not start again after L, which leaves a lock, or S, which spoils its save.
// It keeps all that it hears in save.json, and writes `quit` there only when it is asked to go. Its arguments are files that it looks for.
// With `hangs` in its save, SIGTERM makes it save and stay, as dsda-doom sometimes does.
// From three points on it shows the picture in win.bgr0, if there is one.
const { existsSync, readFileSync, renameSync, writeFileSync } = require('node:fs');
const { networkInterfaces } = require('node:os');
const x11 = require('x11');

const save = { points: 0, starts: 0, heard: [], ...(existsSync('save.json') && JSON.parse(readFileSync('save.json'))) };
if (existsSync('lock') || save.isSpoilt) process.exit(4);
save.starts++;
save.sees = process.argv.slice(2).filter((path) => existsSync(path));
save.networks = Object.keys(networkInterfaces());
save.variables = Object.keys(process.env);

function write() {
  writeFileSync('save.new', JSON.stringify(save));
  renameSync('save.new', 'save.json');
}
function quit(how) {
  save.quit = how;
  write();
  process.exit(0);
}
process.on('SIGTERM', () => {
  if (!save.hangs) return setTimeout(quit, 200, 'signal');
  save.quit = 'hung';
  write();
});

x11.createClient((error, { client, screen: [screen], min_keycode: first, max_keycode: last }) => {
  if (error) throw error;
  const { KeyPress, KeyRelease, ButtonPress, PointerMotion, Exposure } = x11.eventMask;
  const [window, gc] = [client.AllocID(), client.AllocID()];
  const eventMask = KeyPress | KeyRelease | ButtonPress | PointerMotion | Exposure;
  client.CreateWindow(window, screen.root, 0, 0, 320, 240, 0, 0, 0, 0, { backgroundPixel: 0x204060, eventMask });
  client.CreateGC(gc, window, { foreground: 0xe63946 });
  client.MapWindow(window);
  function draw() {
    client.PolyFillRectangle(window, gc, [0, 0, 20 * (save.points + 1), 20]);
    if (save.points < 3 || !existsSync('win.bgr0')) return;
    const picture = readFileSync('win.bgr0');
    for (const y of [0, 120])
      client.PutImage(2, window, gc, 320, 120, 0, y, 0, 24, picture.subarray(y * 1280, (y + 120) * 1280));
  }

  function hearKey(keysym) {
    save.heard.push(`key ${keysym.toString(16)}`);
    if (keysym === 0x20) save.points++;
    if (keysym === 0x6c) writeFileSync('lock', '');
    if (keysym === 0x73) save.isSpoilt = true;
    if (keysym === 0x71) quit('key');
    if (keysym === 0x6b) process.kill(process.pid, 'SIGKILL');
    if (keysym === 0x67) {
      client.GrabPointer(window, 0, PointerMotion | ButtonPress, 1, 1, window, 0, 0, () => {});
      client.WarpPointer(0, window, 0, 0, 0, 0, 100, 100);
    }
    draw();
  }
  client.on('event', ({ name, keycode, x, y }) => {
    if (name === 'Expose') draw();
    if (name === 'ClientMessage') quit('close');
    // Through the same round trip as a key, so that the order is kept.
    client.GetKeyboardMapping(first, last - first + 1, (_, keymap) => {
      if (name === 'KeyPress') hearKey(keymap[keycode - first][0]);
      if (name === 'ButtonPress') save.heard.push(`button ${keycode} ${x} ${y}`);
      if (name === 'MotionNotify') save.heard.push(`at ${x} ${y}`);
      write();
    });
  });
});
