import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

/** The headless shell has none of the browser's own windows to draw, and takes half the time. */
const NAMES = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'];

/** Starts a headless Chromium: the one that CHROMIUM_PATH names, or else the one on PATH. */
export function launchChromium() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const executablePath =
    process.env.CHROMIUM_PATH || NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!executablePath)
    throw new Error('Chromium is not on PATH. Install it (Debian: apt-get install chromium-headless-shell).');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
