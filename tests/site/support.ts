import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { madeUpSheet, PACES } from '../../scripts/made-up-sheets.js';
import { joinSheets, publishSite } from '../../src/index.js';
import { tempDir } from '../support/cli.js';
import { FIXTURE, filesIn, sheetOf } from '../support/runs.js';

export const pagesIn = (site) => filesIn(site).filter((file) => file.endsWith('.html'));

/** The links, scripts and styles that lead to no file of the site, or to no part of their page. */
export function deadLinks(site) {
  const root = `${pathToFileURL(site).href}/`;
  const files = new Set(filesIn(site));
  const texts = new Map(pagesIn(site).map((page) => [page, readFileSync(join(site, page), 'utf8')]));
  const links = [...texts].flatMap(([page, text]) =>
    [...text.matchAll(/<(?:a|link|script|img)\b[^>]*? (?:href|src)="(?!data:)([^"]*)"/g)].map(([, link]) => ({
      page,
      link,
    })),
  );
  if (links.length < texts.size) throw new Error('The pages have too few links to be a site.');
  return links.filter(({ page, link }) => {
    const { href, hash } = new URL(link, root + page);
    const target = href.split('#')[0].replace(root, '');
    // An anchor with an equals sign is for the page's script.
    const isAnchor = hash !== '' && !hash.includes('=');
    return !files.has(target) || (isAnchor && !texts.get(target).includes(` id="${hash.slice(1)}"`));
  });
}

/** Sheets of official runs by that many agents with 70-character names, on 70 games, at each of the paces. */
export function crowd(base, agents, paces = PACES) {
  const names = Array.from({ length: agents }, (_, n) => `agent-${n}-`.padEnd(70, 'WithAVeryLongName'));
  const sheets = names.flatMap((agent) =>
    paces.map((pace) => ({ ...madeUpSheet(base, { agent, pace, games: 70 }), played: { model: 'model-2027-01-01' } })),
  );
  return sheets.map((sheet) => ({ sheet, verifier: 'the league', verifiedAt: '2027-01-01T12:00:00.000Z' }));
}

export async function crowdedSite(agents) {
  const site = tempDir();
  await publishSite(joinSheets(crowd(await sheetOf(FIXTURE), agents)), site);
  return site;
}

/** Runs in a page. Scrolls to the last row of the official ranking, and says which of its parts can then be seen. */
export function inViewAtLastRow() {
  const table = document.querySelector('table[aria-label="Official ranking"]');
  const row = table.querySelector('tbody tr:last-child');
  row.scrollIntoView({ block: 'center' });
  const isSeen = (element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const isOnTop = element.contains(document.elementFromPoint(left + 2, top + 6));
    return left >= 0 && right <= innerWidth && top >= -1 && bottom <= innerHeight && isOnTop;
  };
  return {
    name: isSeen(row.querySelector('th a')),
    score: isSeen(row.querySelector('.score a')),
    header: isSeen(table.querySelector('thead .names')),
    fits: document.documentElement.scrollWidth <= innerWidth,
  };
}
