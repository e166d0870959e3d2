// Plays `balloons` from the pixels: it clicks the middle of whatever is red.
// An argument makes it think for that many milliseconds. docs/reference/agents.md shows how to run it.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { inflateSync } from 'node:zlib';

const RED = Buffer.from([230, 57, 70]);
const thinkingMs = Number(process.argv[2] ?? 0);

function middleOfRed(png: Buffer): string | null {
  // The referee's PNG has one chunk of pixels, and each row is a zero byte followed by plain RGB.
  const stride = 1 + 3 * png.readUInt32BE(16);
  const rows = inflateSync(png.subarray(41, 41 + png.readUInt32BE(33)));
  let [x, y, count] = [0, 0, 0];
  for (let at = rows.indexOf(RED); at >= 0; at = rows.indexOf(RED, at + 3)) {
    x += ((at % stride) - 1) / 3;
    y += Math.floor(at / stride);
    count++;
  }
  return count > 0 ? `${Math.round(x / count)} ${Math.round(y / count)}` : null;
}

console.log(JSON.stringify({ ready: true }));
for await (const line of createInterface({ input: process.stdin })) {
  const { nonce, image_png } = JSON.parse(line) as { nonce: string; image_png: string };
  const target = middleOfRed(Buffer.from(image_png, 'base64'));
  if (thinkingMs > 0) await sleep(thinkingMs);
  console.log(JSON.stringify({ nonce, actions: target ? [`press ${target}`, `release ${target}`] : [] }));
}
