import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import type { Browser } from 'playwright-core';
import { afterAll, onTestFinished } from 'vitest';
import { launchChromium } from '../../scripts/chromium.js';

export const DESKTOP = { width: 1280, height: 900 };
export const PHONE = { width: 390, height: 844 };

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

/**
 * Opens a file or a URL in Chromium until the test ends. `requests` gathers every other address that the page asks
 * for, and `errors` its console errors, uncaught errors and dialogs.
 */
export async function openPage(target: string, { viewport = DESKTOP, hash = '', hasTouch = false } = {}) {
  browser ??= launchChromium();
  const context = await (await browser).newContext({ viewport, hasTouch });
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const url = target.startsWith('http://') ? target : pathToFileURL(target).href;
  const requests: string[] = [];
  const errors: string[] = [];
  page.on('request', (request) => {
    if (request.url() !== url && !/^(data|blob):/.test(request.url())) requests.push(request.url());
  });
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('dialog', (dialog) => {
    errors.push(`A dialog opened: ${dialog.message()}`);
    return dialog.dismiss();
  });
  await page.goto(url + hash);
  /** Whether the page is wider than its window. */
  const overflows = () => page.evaluate(() => document.documentElement.scrollWidth > window.innerWidth);
  return { page, requests, errors, overflows };
}

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** The serious and critical faults that axe-core finds in an open page, of Playwright's or of Puppeteer's. */
export async function seriousFaults(page) {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(AXE);
  const { violations, passes } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
  if (passes.length === 0) throw new Error('axe-core checked nothing.');
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  return serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}
