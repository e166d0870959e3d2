import { expect, test } from 'vitest';
import { putBack, takeWorker } from '../../src/screens/read/ocr-worker.js';
import { draw, words } from './clips.js';

const page = (text: string) =>
  draw(`<rect width="480" height="270" fill="white"/>${words(text, 70, 30, 'black')}`)
    .png()
    .toBuffer();

test('a worker that is used again reads as a new one does, and has one user at a time', async () => {
  const [level, other] = [await page('Level 18'), await page('Zqxv Wrrk 93')];
  const read = async (worker, picture: Buffer) => (await worker.recognize(picture, {}, { tsv: true })).data.tsv;
  const worker = await takeWorker();
  const fresh = await read(worker, level);
  await read(worker, other);
  await worker.setParameters({ tessedit_char_whitelist: 'Z' });
  putBack(worker);

  const [again, another] = await Promise.all([takeWorker(), takeWorker()]);
  expect([again === worker, another === worker]).toEqual([true, false]);
  expect(fresh).toContain('18');
  expect(await read(again, level)).toBe(fresh);
  await Promise.all([again.terminate(), another.terminate()]);
});
