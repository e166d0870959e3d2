// A game that redraws at each key, and saves when each one reached it, on the clock that all processes share.
const { writeFileSync } = require('node:fs');
const x11 = require('x11');

const times = [];
const save = () => writeFileSync('save.json', JSON.stringify({ keys: times.length, times: times.slice(-1000) }));
process.on('SIGTERM', () => process.exit(save()));

x11.createClient((error, { client, screen: [screen] }) => {
  if (error) throw error;
  const [window, gc] = [client.AllocID(), client.AllocID()];
  const values = { backgroundPixel: 0x204060, eventMask: x11.eventMask.KeyPress };
  client.CreateWindow(window, screen.root, 0, 0, screen.pixel_width, screen.pixel_height - 8, 0, 0, 0, 0, values);
  client.CreateGC(gc, window, {});
  client.MapWindow(window);
  client.on('event', ({ name }) => {
    if (name !== 'KeyPress') return;
    const keys = times.push(Number(process.hrtime.bigint()) / 1e6);
    client.ChangeGC(gc, { foreground: (keys * 0x9e3779) & 0xffffff });
    client.PolyFillRectangle(window, gc, [(keys * 37) % 280, (keys * 53) % 200, 40, 40]);
    if (keys % 50 === 0) save();
  });
});
