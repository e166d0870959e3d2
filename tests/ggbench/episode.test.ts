import { appendFileSync, copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { tempDir } from '../support/cli.js';
import { editJson, editText } from '../support/runs.js';
import { type Episode, type Play, playEpisode, writeEpisode } from './evidence.js';
import { encodePng } from './png.js';
import { playedIn, sheetOf } from './sheets.js';

/** One change to an honest episode: before it is chained, to the text that is chained, or to its files. */
interface Edit {
  play?: Play;
  ledger?(episode: Episode): unknown;
  text?: [string | RegExp, string];
  files?(at: (name: string) => string): unknown;
}

async function rowAfter({ play, ledger, text, files }: Edit) {
  const episode = playEpisode(play);
  await ledger?.(episode);
  const folder = writeEpisode(tempDir(), episode, text && ((payload) => payload.replace(...text)));
  files?.((name) => join(folder, name));
  const rows = playedIn(await sheetOf(folder));
  expect(rows).toHaveLength(1);
  return rows[0];
}

const ends = (fields: object): Edit => ({
  ledger: ({ manifest, result }) => [manifest, result].map((each) => Object.assign(each, fields)),
});
const step = (index: number, fields: object): Edit => ({ ledger: ({ steps }) => Object.assign(steps[index], fields) });
const result = (fields: object): Edit => ({ ledger: (episode) => Object.assign(episode.result, fields) });
const ledgerText = (change: (text: string) => string): Edit => ({
  files: (at) => editText(at('events.jsonl'), change),
});
const frame = (make: (png: Buffer) => Buffer | Promise<Buffer>): Edit => ({
  ledger: async ({ frames }) => frames.splice(3, 1, await make(frames[3])),
});
const reply = (fields: object): Edit => ({ ledger: ({ steps }) => Object.assign(steps[3].reply as object, fields) });
const nestedReply = (levels: number): Edit => ({
  play: { failAt: 3 },
  text: ['"reply":null', `"reply":${'['.repeat(levels)}${']'.repeat(levels)}`],
});

const FLOOD = `[${'{},'.repeat(2_000_000)}{}]`;

function cutShort({ steps, frames, result }: Episode): void {
  for (const list of [steps, frames, result.latencies_ms]) list.length = 5;
  result.steps = result.game_result.steps = 5;
}

async function onePixelOff(png: Buffer): Promise<Buffer> {
  const rgb = await sharp(png).raw().toBuffer();
  rgb[rgb.length - 1] ^= 1;
  return encodePng({ width: 160, height: 160, rgb });
}

describe('an honest episode', () => {
  test('is verified, with what the replay found', async () => {
    expect(await rowAfter({ play: { game: 'dodge-lanes', horizon: 80 } })).toMatchObject({
      id: 'dodge-lanes-1000',
      verdict: 'verified',
      score: 1,
      rawScore: 80,
      ticks: 80,
      counts: true,
      outcome: 'finished',
      ended: { how: 'game-over' },
      engine: { name: 'ggbench', version: '1' },
      checks: ['chain', 'manifest', 'nonces', 'timings', 'decisions', 'result', 'files', 'frames', 'outcome'],
    });
  });

  test('whose agent failed is a verified 0', async () => {
    const row = await rowAfter({ play: { game: 'dodge-lanes', failAt: 2 }, ...step(2, { reply: { é: [1.5, null] } }) });
    expect(row).toMatchObject({ verdict: 'verified', score: 0, ticks: 3, ended: { how: 'protocol-error' } });
  });

  test.each<[string, Edit]>([
    ['from version 0.1.0', { play: { version: '0.1.0' } }],
    ['from 0.4.0, with late replies that became waits', { play: { version: '0.4.0', latency: (at) => 95 + at } }],
    ['from 0.4.0, as a slow exhibition', { play: { version: '0.4.0', mode: 'exhibition', latency: () => 9000 } }],
    ['with a reply long past the timeout', { play: { latency: () => 90_000 } }],
    ['with the deepest reply that the benchmark reads', nestedReply(2047)],
    ['with a long name for its agent', { play: { agent: 'a'.repeat(5000) } }],
    ['with no name for its agent', { play: { agent: '' } }],
    ['with clock readings past 2^53', { text: [/_ns":/g, '_ns":91234'] }],
    ['with a frame from another compressor', frame((png) => sharp(png).png({ compressionLevel: 1 }).toBuffer())],
    ['with an interlaced frame', frame((png) => sharp(png).png({ progressive: true }).toBuffer())],
    ['with an RGBA frame', frame((png) => sharp(png).ensureAlpha().png().toBuffer())],
    ['with a score written as a float', { text: [/"raw_score":(\d+)/g, '"raw_score":$1.00'] }],
    ['saved with a BOM and CRLF', ledgerText((text) => `\ufeff${text.replaceAll('\n', '\r\n')}`)],
    ['with no final newline', ledgerText((text) => text.trimEnd())],
    ["with a file manager's litter", { files: (at) => writeFileSync(at('frames/.DS_Store'), '') }],
  ])('%s is verified', async (_, edit) => {
    expect(await rowAfter(edit)).toMatchObject({ verdict: 'verified', problems: [] });
  });
});

test.each<[string, string, Edit, number?]>([
  ['result.json garbage', 'malformed', { files: (at) => writeFileSync(at('result.json'), 'garbage') }],
  ['result.json edited', 'inconsistent', { files: (at) => editJson(at('result.json'), (copy) => copy.raw_score++) }],
  ['result.json removed', 'file-missing', { files: (at) => rmSync(at('result.json')) }],
  ['extra frame', 'file-unlisted', { files: (at) => copyFileSync(at('frames/0000.png'), at('frames/0012.png')) }],
  ['frame removed', 'file-missing', { files: (at) => rmSync(at('frames/0004.png')) }, 4],
  ['frame changed', 'file-changed', { files: (at) => appendFileSync(at('frames/0004.png'), '.') }, 4],
  ['frame not a PNG', 'malformed', frame((png) => sharp(png).webp({ lossless: true }).toBuffer()), 3],
  ['frame cut short', 'malformed', frame((png) => png.subarray(0, 200)), 3],
  ['one pixel changed', 'frame-differs', frame(onePixelOff), 3],
  [
    'frame of another shape',
    'frame-differs',
    frame(async (png) => encodePng({ width: 80, height: 320, rgb: await sharp(png).raw().toBuffer() })),
    3,
  ],
  ['trust relabelled', 'malformed', ends({ trust: 'official' })],
  ['agent renamed in the result', 'inconsistent', result({ agent: 'other' })],
  ['unknown game', 'inconsistent', ends({ game: 'nope' })],
  ['seed changed', 'frame-differs', ends({ seed: 1001 }), 0],
  ['horizon shortened', 'inconsistent', ends({ max_steps: 6 })],
  ['metadata added', 'inconsistent', ends({ game_metadata: { task_version: '2' } })],
  ['timeout removed', 'inconsistent', ends({ response_timeout_seconds: undefined })],
  ['action list replaced', 'inconsistent', { ledger: ({ manifest }) => manifest.actions.reverse() }],
  ['extra field', 'malformed', step(3, { note: 'official' })],
  ['all latencies zero', 'timing-impossible', { play: { latency: () => 0 } }, 0],
  ['a reply deeper than any that is read', 'too-large', nestedReply(2049)],
  ['a frame made transparent', 'frame-differs', frame((png) => sharp(png).ensureAlpha(0).png().toBuffer()), 3],
  ['a frame made faint', 'frame-differs', frame((png) => sharp(png).ensureAlpha(0.99).png().toBuffer()), 3],
  ['latency edited', 'timing-impossible', step(3, { latency_ms: 0.5 }), 3],
  ['steps that overlap', 'timing-impossible', step(3, { capture_started_ns: 0, accepted_ns: 1e6, latency_ms: 1 }), 3],
  ['nonce one letter', 'malformed', step(3, { nonce: 'a', reply: { nonce: 'a', action: 0 } })],
  [
    'nonce used twice',
    'nonce-reused',
    { ledger: ({ steps }) => Object.assign(steps[3], { nonce: steps[1].nonce }) },
    3,
  ],
  ['step false for 0', 'malformed', step(0, { step: false })],
  ['step renumbered', 'inconsistent', step(3, { step: 4 }), 3],
  ['reply to another nonce', 'decisions-differ', reply({ nonce: '0'.repeat(32) }), 3],
  ['reply with more in it', 'decisions-differ', reply({ note: 1 }), 3],
  ['reply out of range', 'bad-input', reply({ action: 5 }), 3],
  ['float action taken', 'decisions-differ', { text: [/"action":(\d)/, '"action":$1.0'] }, 0],
  ['another action applied', 'decisions-differ', step(0, { applied_action: 0 }), 0],
  [
    'late reply applied in 0.4.0',
    'decisions-differ',
    { play: { version: '0.4.0', mode: 'exhibition', latency: () => 100 }, ...ends({ mode: 'realtime' }) },
    0,
  ],
  ['play after an error', 'inconsistent', step(3, { error: 'TimeoutError' }), 3],
  [
    'action changed',
    'frame-differs',
    {
      ledger: ({ steps: [first] }) =>
        Object.assign(first, { applied_action: 0, reply: { nonce: first.nonce, action: 0 } }),
    },
    1,
  ],
  [
    'score edited',
    'outcome-differs',
    {
      play: { action: () => 0 },
      text: [/"score":0/g, '"score":1'],
      files: (at) => editText(at('result.json'), (text) => text.replaceAll('"score": 0', '"score": 1')),
    },
    12,
  ],
  ['score kept after an error', 'inconsistent', { play: { game: 'dodge-lanes', failAt: 2 }, ...result({ score: 1 }) }],
  ['slow run called eligible', 'inconsistent', { play: { latency: () => 200 }, ...result({ latency_eligible: true }) }],
  ['cut short', 'outcome-differs', { play: { game: 'dodge-lanes' }, ledger: cutShort }, 5],
  ['edited and not chained again', 'chain-broken', ledgerText((text) => text.replace('"step":3', '"step":4')), 3],
  ['a line taken out', 'chain-broken', ledgerText((text) => text.split('\n').toSpliced(4, 1).join('\n')), 3],
  ['the result taken out', 'malformed', ledgerText((text) => text.replace(/[^\n]*\n$/, ''))],
  ['1 respelled 1.0', 'chain-broken', ledgerText((text) => text.replace('"step":1,', '"step":1.0,')), 1],
  ['blank last line', 'malformed', ledgerText((text) => `${text}\n`)],
  ['ledger of too many values', 'too-large', ledgerText((text) => text.replace('null', FLOOD))],
  ['result.json of too many values', 'too-large', { files: (at) => writeFileSync(at('result.json'), FLOOD) }],
  ['duplicate key', 'malformed', ledgerText((text) => text.replace('"score":', '"score":0.5,"score":'))],
  [
    'duplicate key in result.json',
    'malformed',
    { files: (at) => editText(at('result.json'), (text) => text.replace('{', '{"score":0.5,')) },
  ],
])('%s is rejected as %s', async (_, code, edit, tick) => {
  const row = await rowAfter(edit);
  expect(row).toMatchObject({ verdict: 'rejected', score: null });
  expect(row?.problems.map((each) => [each.code, each.tick])).toEqual([[code, tick]]);
});

test('a version whose rules are not known is unscored', async () => {
  const row = await rowAfter(ends({ version: '9.9', new_field: 1 }));
  expect(row).toMatchObject({ verdict: 'unscored', score: null, problems: [{ code: 'engine-version' }] });
});

test('an episode whose recorder stopped is unscored', async () => {
  const row = await rowAfter({
    files(at) {
      rmSync(at('result.json'));
      editText(at('events.jsonl'), (text) => text.slice(0, 3000));
    },
  });
  expect(row).toMatchObject({ id: 'coin-run-1000', verdict: 'unscored', problems: [{ code: 'still-open' }] });
});

test('a ledger with any one byte changed is rejected', async () => {
  const folder = writeEpisode(tempDir(), playEpisode({ horizon: 2 }));
  const file = join(folder, 'events.jsonl');
  const honest = readFileSync(file);
  const property = fc.asyncProperty(fc.nat(honest.length - 2), fc.integer({ min: 1, max: 255 }), async (at, flip) => {
    writeFileSync(file, honest.with(at, honest[at] ^ flip));
    expect(playedIn(await sheetOf(folder)).map(({ verdict }) => verdict)).toEqual(['rejected']);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
