import { randomBytes } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { noFindings } from '../../src/model/findings.js';
import { loadQueueKey } from '../../src/verify/queue/key.js';
import { messageSealer } from '../../src/verify/queue/messages.js';
import { tempDir } from '../support/cli.js';

const newSecret = () => randomBytes(32).toString('base64');
const secret = newSecret();
const findings = { ...noFindings(), notes: ['volley ✓'] };
const sealed = messageSealer(secret).seal('findings', 'one', findings);

afterEach(() => vi.unstubAllEnvs());

test('a message opens only with its key, as its kind and for its job', () => {
  const { open } = messageSealer(secret);
  expect(open('findings', 'one', sealed)).toEqual(findings);
  expect(Buffer.from(sealed, 'base64').includes('volley')).toBe(false);
  expect(open('findings', 'two', sealed)).toBeUndefined();
  expect(open('job', 'one', sealed)).toBeUndefined();
  expect(messageSealer(newSecret()).open('findings', 'one', sealed)).toBeUndefined();
});

test('no changed byte, shortened message or plain value opens', () => {
  const bytes = Buffer.from(sealed, 'base64');
  const damaged = [...bytes.keys()].flatMap((at) => [bytes.with(at, bytes[at] ^ 1), bytes.subarray(0, at)]);
  const all = [...damaged.map((each) => Buffer.from(each).toString('base64')), findings, null, 1];
  expect(all.filter((each) => messageSealer(secret).open('findings', 'one', each))).toEqual([]);
});

test("the user's own key is made once, for them alone", () => {
  const home = tempDir();
  vi.stubEnv('XDG_CONFIG_HOME', home);
  const file = join(home, 'tickproof/queue.key');
  expect([loadQueueKey(), loadQueueKey()]).toEqual(Array(2).fill(readFileSync(file, 'utf8').trim()));
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test('a key is the same after an editor has saved it, and a password or a public key is none', () => {
  const file = join(tempDir(), 'queue.key');
  expect(() => loadQueueKey(file)).toThrow('no such file');
  writeFileSync(file, `\ufeff${secret} \r\n\r\n`);
  expect([loadQueueKey(file), loadQueueKey(Buffer.from(secret))]).toEqual([secret, secret]);
  for (const text of ['', 'hunter2', `-----BEGIN PUBLIC KEY-----\n${secret}\n-----END PUBLIC KEY-----\n`]) {
    writeFileSync(file, text);
    expect(() => loadQueueKey(file)).toThrow(`${file} is not one line`);
  }
});
