import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** Starts a headless Chromium: the one that CHROMIUM_PATH names, or else the one on PATH. */
export function launchChromium() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const executablePath =
    process.env.CHROMIUM_PATH || NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!executablePath) throw new Error('Chromium is not on PATH. Install it (Debian: apt-get install chromium).');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
