import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { signRun } from '../../src/bundle/sign-run.js';
import { launchInDigest, maskArguments, maskLaunch, maskText } from '../../src/formats/minigames/credentials.js';
import { filesOf } from '../../src/store/files.js';
import { listZip } from '../../src/store/list-zip.js';
import { tempDir } from '../support/cli.js';
import { editJson, editText, KEY, sheetOf } from '../support/runs.js';
import { minigamesRun, playedIn, python, writeRecording } from './support.js';

const SECRET = 'hunter2';

test('a bundle has no logs and no credentials, and gives the same episodes as its folder', async () => {
  const run = minigamesRun({
    image: `me:${SECRET}@registry.example/player`,
    agent: `env API_KEY=${SECRET} play {task}`,
    outcomes: { hex: 'lost', jam: 'error' },
    flags: ['--token', SECRET, '--record'],
    config: { record: true },
  });
  writeRecording(join(run, 'hex/recording.mp4'), 33);
  const [zip, notices] = [join(tempDir(), 'run.zip'), []];
  await signRun(run, zip, { key: KEY, onNotice: (notice) => notices.push(notice) });
  const files = filesOf(await listZip(zip, zip));
  expect([...files.sizes.keys()].join(' ')).toBe(
    'config.json hex/inputs.txt hex/recording.mp4 hex/result.json jam/error.txt submission.seal.json summary.json',
  );
  for (const name of files.sizes.keys()) expect(files.read(name, 1e6).includes(SECRET), name).toBe(false);
  expect(notices.join()).toContain('credential');
  expect(readFileSync(join(run, 'config.json'), 'utf8')).toContain(SECRET);

  const [folder, bundle] = [await sheetOf(run, { python }), await sheetOf(zip, { python })];
  expect([playedIn(bundle).hex.verdict, bundle.problems, bundle.trust]).toEqual(['verified', [], 'self-signed']);
  for (const field of ['episodes', 'evidence', 'agent', 'played', 'notes'])
    expect(bundle[field]).toEqual(folder[field]);
  expect(folder.agent).toBe('me:[masked]@registry.example/player: env API_KEY=[masked] play {task}');
  expect(folder.notes[0]).toContain('credential');
  expect(JSON.stringify(folder)).not.toContain(SECRET);
});

const TAGGED = { image: `ghcr.io/me/token:${'3f'.repeat(20)}`, agent: 'play --key-delay 20 --key abc {task}' };

test("an image's tag and a setting are shown, and the evidence keeps the digest that 0.1.0 gave it", async () => {
  const [run, zip] = [minigamesRun(TAGGED), join(tempDir(), 'run.zip')];
  await signRun(run, zip, { key: KEY });
  for (const path of [run, zip]) {
    const sheet = await sheetOf(path, { python });
    expect(sheet.agent).toBe(`${TAGGED.image}: play --key-delay 20 --key [masked] {task}`);
    expect(sheet.evidence).toBe('sha256:81832f6e12632c44fb50d2b98e7eb8c5c6d60a1bd023f3b7268b1f1d17d9ddbb');
    expect(playedIn(sheet).maze.evidence).toBe(
      'sha256:5f749a5d118cbc421257895a66a523326b0a122cd22fad0d6913c211a71baa47',
    );
  }
});

test.each(['Infinity', 'NaN'])('a timeout of %s is none, in a folder and in its bundle', async (word) => {
  const flags = ['--total-timeout', word.slice(0, 3), '--idle-timeout', word];
  const [run, zip] = [minigamesRun({ flags, agent: `play --key ${SECRET}` }), join(tempDir(), 'run.zip')];
  editText(join(run, 'config.json'), (text) => text.replaceAll('_timeout": null', `_timeout": ${word}`));
  await signRun(run, zip, { key: KEY });
  for (const path of [run, zip]) {
    const sheet = await sheetOf(path, { python });
    expect([sheet.problems, playedIn(sheet).maze.verdict]).toEqual([[], 'verified']);
  }
});

test('a problem that quotes the command line has it masked', async () => {
  const run = minigamesRun({ agent: `play --password ${SECRET} {task}` });
  editJson(join(run, 'config.json'), (config) => Object.assign(config, { agent: `other --key=${SECRET} {task}` }));
  const sheet = await sheetOf(run, { python });
  expect(sheet.problems[0].message).toContain('play --password [masked] {task}');
  expect(JSON.stringify(sheet)).not.toContain(SECRET);
});

test.each([
  ['OPENAI_API_KEY=@ play', 'abc123'],
  ['play --env=HF_TOKEN=@ -v', 'abc123'],
  ['play --api-key @ -v', 'abc123'],
  ['play --api-key \\\n  @ -v', 'abc123'],
  ["play --password '@' -v", 'two words'],
  ['sh -c "play --secret \\"@\\" -v"', 'two words'],
  ['AWS_SECRET_ACCESS_KEY="@" play', 'a/b+c'],
  ['DB_PASS=@ play', "it's"],
  ['play --config \'{"apiKey": "@", "model": "m"}\'', 'abc123'],
  ['curl -H "Authorization: Bearer @" x', 'abc123'],
  ['curl -H x-api-key:@ x', 'abc123'],
  ['curl -H "Authorization: @" x', 'Api-Key abc123'],
  ["curl -H 'Authorization: @' x", 'Digest username="me", response="abc123"'],
  ['curl -H "Cookie: @" x', 'theme=dark; sid=abc123'],
  ['curl -H X-Auth-Token:@ x', 'abc123'],
  ['API_KEYS=@ play', 'abc123,def456'],
  ['DBPASS=@ play', 'abc123'],
  ['API_KEY_PROD=@ play', '123456'],
  ['play --key-file @', 'f3'.repeat(16)],
  ['PASSWORD=@ play', 'two\\ words'],
  ['PASSWORD="@" play', 'a\\"b c'],
  ["PASSWORD='@' play", `it'"'"'s mine`],
  ["PASSWORD='@' play", "it'\\''s mine"],
  ["play '--api-key' '@'", 'abc123'],
  ['run(["--api-key", "@", "-v"])', 'abc123'],
  ['os.environ["API_KEY"] = "@"', 'abc123'],
  ['configure set aws_secret_access_key @ -v', 'abc123'],
  ['sshpass -p @ ssh host', 'abc123'],
  ['play postgres://@@host/db', 'me:a/b'],
  ['play @ -v', 'aBCd3/'.repeat(7).slice(0, 40)],
  ['curl -u me:@ x', 'abc123'],
  ['play https://@@host.example/v1', 'me:p@ss'],
  ['play https://host.example/v1?key=@', 'abc123'],
  ['play @ -v', `sk-${'ant-'.repeat(4)}`],
  ['play @ -v', `AKIA${'Q'.repeat(16)}`],
  ['play @ -v', 'f3'.repeat(16)],
  ['play "@"', ['-----BEGIN', 'PRIVATE KEY-----\nAB\n-----END', 'PRIVATE KEY-----'].join(' ')],
])('the credential in %j is masked', (line, secret) => {
  expect(maskText(line.replace('@', secret))).toBe(line.replace('@', '[masked]'));
});

test.each([
  'play --model big-model-4-20260301 --max-tokens 4096 {task}',
  'play --no-auth {task}',
  'play --no-auth --verbose',
  'run(["--no-auth", "--verbose"])',
  'curl -H "Authorization: Bearer $TOKEN" http://localhost:8000/users/@me',
  'API_KEY=$OPENAI_API_KEY play "{task}"',
  'registry.example:5000/monkey:latest',
  `player:1.2@sha256:${'a1'.repeat(32)}`,
  'play --key-delay 20 --token-limit=4096 --api-key-env OPENAI_API_KEY',
  'KEY_HOLD_MS="50" PASSWORD_FILE=/run/secrets/db play',
  'play http://localhost:8000/v1 --keyboard us --passes 3',
])('%j is left alone', (line) => {
  expect(maskText(line)).toBe(line);
});

test('a quote that is never closed, with many others inside it, does not hang the masking', () => {
  expect(maskText(`key="${"'\\''".repeat(100)}x`)).toBe('key=[masked]');
});

test('a game named like a secret is left alone', () => {
  const words = ['--keep-going', '--games', 'keys', 'maze', '--seed', '18446744073709551615'];
  expect(maskArguments(words)).toEqual(words);
});

test('masking twice is the same as masking once, and leaves the digest alone', () => {
  const parts = ['key', '--token', '=', ' ', ':', '"', "'", '\\', '@', '://', 'a1', 'Bearer ', '-u ', '{task}', 'sk-'];
  parts.push('Cookie:', 'api_key', ',', '$', '/', '-delay', '--key-file');
  const line = fc.array(fc.constantFrom(...parts), { maxLength: 30, size: 'max' }).map((each) => each.join(''));
  const property = fc.property(fc.array(line, { maxLength: 4 }), (words) => {
    expect(maskArguments(maskArguments(words))).toEqual(maskArguments(words));
    const launch = { command: words, image: words[1] ?? '', agent: words[2] ?? '' };
    const masked = maskLaunch(launch);
    expect([maskLaunch(masked), launchInDigest(masked)]).toEqual([masked, launchInDigest(launch)]);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
