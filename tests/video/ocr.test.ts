import { expect, test } from 'vitest';
import { recognize } from '../../src/screens/read/ocr-worker.js';
import { draw, words } from './clips.js';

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
