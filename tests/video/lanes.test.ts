import { setImmediate as turn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { inLanes } from '../../src/video/lanes.js';

const ITEMS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];

function tracked() {
  const seen = { started: 0, running: 0, most: 0 };
  async function work(item: number) {
    seen.started++;
    seen.most = Math.max(seen.most, ++seen.running);
    await turn();
    seen.running--;
    return item;
  }
  return { seen, work };
}

test('lanes work ahead of a slow reader, two at a time and no further than allowed', async () => {
  const { seen, work } = tracked();
  const read = [];
  for await (const item of inLanes(ITEMS, work, 2)) {
    for (const _ of ITEMS) await turn();
    read.push([item, seen.started]);
  }
  expect(read).toEqual(ITEMS.map((item) => [item, Math.min(ITEMS.length, item + 5)]));
  expect(seen.most).toBe(2);
});

test('work that is waiting for a lane is dropped when the reader leaves', async () => {
  const { seen, work } = tracked();
  for await (const _ of inLanes(ITEMS, work, ITEMS.length)) break;
  expect(seen.running).toBe(0);
  expect(seen.started).toBeLessThanOrEqual(4);
});
