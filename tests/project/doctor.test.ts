import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir, tickproof } from '../support/cli.js';

test('doctor finds what is on the PATH or named by a variable, and says how to install the rest', async () => {
  const folder = tempDir();
  for (const name of ['docker', 'my-ffmpeg']) writeFileSync(join(folder, name), '', { mode: 0o755 });
  const env = { PATH: folder, FFMPEG_PATH: join(folder, 'my-ffmpeg') };
  const { code, stdout } = await tickproof(['doctor'], { env });
  expect(code).toBe(0);
  expect(stdout).toContain(`ffmpeg: found at ${env.FFMPEG_PATH}`);
  expect(stdout).toContain(`podman or docker: found at ${join(folder, 'docker')}`);
  expect(stdout).toMatch(/Xvfb: missing. Install it with: apt install xvfb\n {2}For: Agents/);
});
