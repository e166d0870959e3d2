import sharp from 'sharp';
import { afterAll, expect, test } from 'vitest';
import { WHOLE } from '../../src/model/region.js';
import { NUMBER_BALLOT } from '../../src/screens/read/number.js';
import { openOcr } from '../../src/screens/read/ocr.js';
import { decodeImage } from '../../src/system/image.js';

const ocr = openOcr();
afterAll(() => ocr.close());

/** Reads a status line that has been shrunk to 0.8 of its size and compressed. */
async function numberRead(line: string, fontSize: number) {
  const text = `<text x="6" y="15" font-family="DejaVu Sans" font-size="${fontSize}" fill="#333">${line}</text>`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="100" height="20"><rect width="100" height="20" fill="#d6d6d6"/>${text}</svg>`;
  const drawn = await sharp(Buffer.from(svg)).png().toBuffer();
  const frame = await decodeImage(await sharp(drawn).resize(80, 16).jpeg({ quality: 60 }).toBuffer());
  return (await ocr.read(frame, WHOLE, NUMBER_BALLOT)).text;
}

test('a small number is read, however badly the label beside it is', async () => {
  for (const label of ['Moves:', 'Mvsqx:']) {
    for (const value of ['5', '9', '38', '160']) expect(await numberRead(`${label} ${value}`, 13)).toBe(value);
  }
});

test('digits that are too small to tell apart are not guessed', async () => {
  for (const value of ['8', '9']) expect(await numberRead(`Score ${value}`, 9)).toBeNull();
});
