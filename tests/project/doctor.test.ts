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

test.each([
  ['ffmpeg', 'echo "libavformat    58. 76.100"', 'falls short (it is older than 5.1). Put a full build'],
  ['ffmpeg', 'echo "configuration: --enable-gpl"; echo "libavformat 61. 7.100"', 'falls short (it has no libx264'],
  ['bwrap', 'echo "No namespace" >&2; exit 1', 'does not run (No namespace). Allow this user'],
  ['Xvfb', 'echo "No libX11" >&2; exit 127', 'does not run (No libX11). Install it with: apt install xvfb'],
])('doctor says why a %s that is there will not serve (%#)', async (name, script, said) => {
  const PATH = tempDir();
  writeFileSync(join(PATH, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const { stdout } = await tickproof(['doctor'], { env: { PATH, FFPROBE_PATH: '/nowhere/ffprobe' } });
  expect(stdout).toContain(`${name}: ${join(PATH, name)} ${said}`);
  expect(stdout).toContain('ffprobe: missing (there is no program /nowhere/ffprobe).');
});
