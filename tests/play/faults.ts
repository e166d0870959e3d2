import { expect } from 'vitest';
import { seriousFaults } from '../support/browser.js';

export async function expectNoFault({ page, overflows, errors }) {
  const before = errors.length;
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    expect([await seriousFaults(page), await overflows()]).toEqual([[], false]);
  }
  // axe-core asks for each style sheet again, which a page's policy refuses.
  errors.length = before;
}
