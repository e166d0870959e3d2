import { once } from 'node:events';
import sharp from 'sharp';
import tesseract from 'tesseract.js';
import { afterAll, expect, test, vi } from 'vitest';
import { WHOLE } from '../../../src/model/region.js';
import { NUMBER_BALLOT } from '../../../src/screens/read/number.js';
import { openOcr } from '../../../src/screens/read/ocr.js';
import { recognize } from '../../../src/screens/read/ocr-worker.js';
import { decodeImage } from '../../../src/system/image.js';
import { tempDir } from '../../support/cli.js';
import { draw, words } from '../clips.js';

const ocr = openOcr();
afterAll(() => ocr.close());

/** Blurred, so that a little learning would move its confidences. */
const page = (text: string) =>
  draw(`<rect width="480" height="270" fill="white"/>${words(text, 40, 20, 'black')}`)
    .extract({ left: 140, top: 10, width: 200, height: 45 })
    .blur(1.4)
    .png()
    .toBuffer();
const read = async (text: string) => (await recognize(await page(text), true)).blocks;

test('what has been read before, or has failed, changes no reading and no confidence', async () => {
  const fresh = await read('Zqxv 18');
  expect(fresh[0].text).toContain('18');
  const others = await Promise.all(['Zqxv Zqxv', 'Zqxu 78', 'Zgxv 13'].map(read));
  expect(others.map(([{ text }]) => text.match(/\d*$/m)[0])).toEqual(['', '78', '13']);
  expect(await read('Zqxv 18')).toEqual(fresh);

  await expect(recognize(Buffer.from('No picture'), false)).rejects.toMatchObject({
    problem: { code: 'verifier-fault' },
  });
  expect(await read('Zqxu 78')).toEqual(others[1]);
});

test('a Tesseract that cannot load its data leaves no thread to keep the process alive', async () => {
  await expect(recognize(Buffer.from('No picture'), false)).rejects.toThrow();
  const { createWorker } = tesseract;
  const withoutData = (language, mode, options) => createWorker(language, mode, { ...options, langPath: tempDir() });
  vi.spyOn(tesseract, 'createWorker').mockImplementationOnce(withoutData);
  const made = once(process, 'worker');
  await expect(read('Zqxv 18')).rejects.toMatchObject({ problem: { code: 'verifier-fault' } });
  expect((await made)[0].threadId).toBe(-1);
});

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
