import { expect, test } from 'vitest';
import { PHONE, seriousFaults } from '../support/browser.js';
import { audited, DISPUTED, htmlOf, PARTING, retouchedRun, viewing } from './evidence.js';

const LAPTOP = { width: 1280, height: 800 };

async function disputed(options = {}) {
  const opened = await viewing(await htmlOf(await audited(DISPUTED, 'bricks-0')), options);
  await opened.shown(PARTING);
  return opened;
}

const positionOf = (page) => page.getAttribute('[role="slider"]', 'aria-valuenow').then(Number);

test('the go-to field keeps what is typed during playback, cancels on Escape and says what it takes', async () => {
  const { page, shown } = await disputed();
  await page.selectOption('#speed', '0.25');
  await page.click('#play');
  await page.keyboard.press('g');
  await page.keyboard.type('12');
  const typedAt = await positionOf(page);
  await expect.poll(() => positionOf(page), { timeout: 20_000 }).toBeGreaterThan(typedAt + 2);
  expect(await page.inputValue('#position')).toBe('12');
  await page.keyboard.press('Enter');
  await shown(12);

  await page.keyboard.press('g');
  await page.keyboard.type('900');
  await page.keyboard.press('Escape');
  expect([await positionOf(page), await page.inputValue('#position')]).toEqual([12, '12']);
  for (const text of ['abc', '', '-1', '1642']) {
    await page.fill('#position', text);
    await page.keyboard.press('Enter');
    expect([await page.innerText('[role="alert"]'), await positionOf(page)]).toEqual([
      'Give a tick from 0 to 1641.',
      12,
    ]);
  }
  await page.fill('#position', '40');
  await page.keyboard.press('Tab');
  await shown(40);
  expect(await page.locator('[role="alert"]').count()).toBe(0);
});

test('a click anywhere on a red frame opens it, and its one changed pixel is outlined even in a corner', async () => {
  const { page, pane, shown, goTo } = await viewing(await htmlOf(await audited(retouchedRun(17, [0]).run, 'coin-run')));
  await shown(17);
  const lane = page.locator('.lane').first();
  const red = await lane.evaluate((canvas: HTMLCanvasElement) => {
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, 1);
    return [...Array(canvas.width).keys()].filter((x) => data[x * 4] > 150 && data[x * 4 + 1] < 60);
  });
  for (const x of [red[0] + 1, red.at(-1) - 1]) {
    await goTo(3);
    await lane.click({ position: { x, y: 4 } });
    expect(await positionOf(page)).toBe(17);
  }
  await shown(17);
  const [screen, outline] = await Promise.all(
    ['.screen', '.outline path'].map((part) => pane('difference').locator(part).boundingBox()),
  );
  expect(Math.min(outline.width, outline.height)).toBeGreaterThan(8);
  expect(Math.min(outline.x - screen.x, outline.y - screen.y)).toBeGreaterThan(0);
  expect(outline.y - screen.y).toBeLessThan(10);
  expect(await seriousFaults(page)).toEqual([]);
});

test('on a phone, a scroll that starts on the timeline does not seek, and a tap or a sideways drag does', async () => {
  const { page } = await disputed({ viewport: PHONE, hasTouch: true });
  const session = await page.context().newCDPSession(page);
  async function touch(share, right, down) {
    await page.locator('.strip').scrollIntoViewIfNeeded();
    const box = await page.locator('.strip').boundingBox();
    const at = (part) => [{ x: box.x + box.width * (share + right * part), y: box.y + 10 + down * part }];
    await session.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: at(0) });
    for (const part of [0.02, 0.25, 0.5, 1])
      await session.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: at(part) });
    await session.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    return (await positionOf(page)) / 1641;
  }
  expect(await touch(0.8, 0, 0)).toBeCloseTo(0.8, 1);
  expect(await touch(0.2, 0.3, 0)).toBeCloseTo(0.5, 1);
  expect(await touch(0.1, 0.01, -150)).toBeCloseTo(0.5, 1);
  await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(0);
});

test.each([
  [LAPTOP, 'light'],
  [PHONE, 'dark'],
] as const)(
  'in %j the whole game and its controls are in view, and %s has no serious fault',
  async (viewport, colorScheme) => {
    const { page, overflows } = await disputed({ viewport });
    await page.emulateMedia({ colorScheme });
    const [game, play] = await Promise.all(['#panes canvas', '#play'].map((part) => page.locator(part).boundingBox()));
    expect(game.height).toBeGreaterThan(250);
    expect(game.y + game.height).toBeLessThan(play.y);
    expect(play.y + play.height).toBeLessThan(viewport.height);
    expect([await seriousFaults(page), await overflows()]).toEqual([[], false]);
  },
);
