import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { start, tempDir, tickproof } from '../tests/support/cli.js';
import { FIXTURE, readJson } from '../tests/support/runs.js';
import { condaBin } from './support.js';

const cwd = tempDir();
const succeeds = async (program, args) => (await start(program, args, { cwd }).done).code === 0;

beforeAll(async () => {
  await tickproof(['keygen', '--out', 'key'], { cwd });
  await tickproof(['keygen', '--out', 'other'], { cwd });
  expect((await tickproof(['verify', FIXTURE, '--key', 'key', '--out', '.'], { cwd })).code).toBe(0);
});

test("OpenSSL accepts a sheet's seal, and only under its own key", async () => {
  const { payload, payloadType, signatures } = readJson(join(cwd, 'sheet.seal.json'));
  const body = Buffer.from(payload, 'base64');
  writeFileSync(
    join(cwd, 'signed.bin'),
    Buffer.concat([Buffer.from(`DSSEv1 ${payloadType.length} ${payloadType} ${body.length} `), body]),
  );
  writeFileSync(join(cwd, 'signature.bin'), Buffer.from(signatures[0].sig, 'base64'));
  const check = (key) =>
    succeeds('openssl', [
      'pkeyutl',
      '-verify',
      '-pubin',
      '-inkey',
      key,
      '-rawin',
      '-in',
      'signed.bin',
      '-sigfile',
      'signature.bin',
    ]);
  expect([await check('key.pub'), await check('other.pub')]).toEqual([true, false]);
});

test('a key that OpenSSL made signs a bundle', async () => {
  expect(await succeeds('openssl', ['genpkey', '-algorithm', 'ed25519', '-out', 'theirs.pem'])).toBe(true);
  expect((await tickproof(['sign', FIXTURE, '--key', 'theirs.pem', '--out', 'a.zip'], { cwd })).code).toBe(0);
  expect(await succeeds('python3', ['-m', 'zipfile', '-t', 'a.zip'])).toBe(true);
});

test("cosign accepts a sheet's seal, and not under another key or for an edited sheet", async () => {
  const cosign = join(condaBin('cosign'), 'cosign');
  const type = ['--type', 'urn:tickproof:seal:sheet:1', '--bundle', 'sheet.sigstore.json'];
  const check = (key) =>
    succeeds(cosign, ['verify-blob-attestation', '--key', key, '--insecure-ignore-tlog', ...type, 'sheet.json']);
  expect([await check('key.pub'), await check('other.pub')]).toEqual([true, false]);
  appendFileSync(join(cwd, 'sheet.json'), ' ');
  expect(await check('key.pub')).toBe(false);
});
