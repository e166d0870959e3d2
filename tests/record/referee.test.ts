import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { validate as isObservation } from '../../src/model/generated/observation.js';
import { parseReply } from '../../src/record/connections/stdio.js';
import { encodePng } from '../../src/record/png.js';
import { arcade } from '../../src/replay/arcade.js';
import { agent, allAtOnce, jsonLines, newPath, played, playedHere, shortRubric } from './support.js';

allAtOnce();
const rubric = await shortRubric();
const inTurns = (plan, more = {}) => playedHere({ agent: agent(plan), pace: 'ticks:6', rubric, ...more });
const pixelsOf = (png) => sharp(png).raw().toBuffer();

describe.concurrent('the protocol', () => {
  test('an agent gets the brief, the pace and the true picture, and no seed', async () => {
    const [log, seed] = [newPath('log'), '987654321987'];
    const { episode, sheet } = await inTurns({ log, seen: true }, { seeds: [seed] });
    const seen = jsonLines(log);
    expect(seen.map(({ tick }) => tick)).toEqual([0, 6, 12, 18, 24, 30, 36, 42, 48, 54]);
    expect(seen.every(isObservation)).toBe(true);
    expect(seen[0]).toMatchObject({ protocol: 'tickproof/1', pace: 'ticks:6', instructions: arcade.games.lamps.brief });
    expect(readFileSync(log, 'utf8')).not.toContain(seed);
    const pixels = await pixelsOf(Buffer.from(seen[0].image_png, 'base64'));
    expect(pixels.equals(arcade.start('lamps', seed, 60).frame().rgb)).toBe(true);
    expect(episode).toMatchObject({ verdict: 'verified', origin: 'live', outcome: 'lost' });
    expect(sheet).toMatchObject({ agent: 'agent', latency: { decisions: 10 } });
  });

  test("an agent written for GeneralGameBench's protocol plays its two games", async () => {
    const script = newPath('upstream.py');
    const source = `import base64, json, sys
print('{"ready":true}', flush=True)
for line in sys.stdin:
    seen = json.loads(line)
    assert seen["protocol"] == "screenquest/1" and seen["instructions"]
    assert base64.b64decode(seen["image_png"])[16:24] == bytes([0, 0, 0, 160] * 2)
    print(json.dumps({"nonce": seen["nonce"], "action": seen["actions"].index("left")}), flush=True)`;
    writeFileSync(script, source);
    const { sheet, out } = await played({ agent: `python3 ${script}`, rubric: 'starter-v1', seeds: [1000], jobs: 2 });
    const both = sheet.episodes.filter(({ evidence }) => evidence);
    expect(both.map(({ verdict, ticks }) => [verdict, ticks])).toEqual(Array(2).fill(['verified', 80]));
    expect(sheet).toMatchObject({ agent: 'upstream', pace: 'ticks:1', latency: { decisions: 160 } });
    expect(readFileSync(join(out, 'coin-run-1000/inputs.txt'), 'utf8')).toMatch(/^0 1\n1 1\n/);
  });

  test('on a clock the game does not wait, and an action lands when it arrives', async () => {
    const long = await shortRubric({ limitTicks: 150 });
    const { out, episode } = await playedHere({ agent: agent({ think: 200 }), pace: 'clock:60', rubric: long });
    const answered = jsonLines(join(out, 'lamps-0/decisions.jsonl')).filter(({ reply }) => reply);
    expect(answered.length).toBeGreaterThan(0);
    for (const { tick, reply } of answered) expect(reply.tick - tick).toBeGreaterThanOrEqual(11);
    expect(episode).toMatchObject({ verdict: 'verified', ticks: 150 });
  });

  test('an agent may exit as soon as it has written its last reply', async () => {
    const { episode } = await inTurns({ turn: 9, fault: 'leave' });
    expect(episode).toMatchObject({ verdict: 'verified', ticks: 60, ended: { how: 'game-over' } });
  });

  test('any picture survives the PNG encoder', async () => {
    const side = fc.integer({ min: 1, max: 12 });
    const frames = fc.tuple(side, side).chain(([width, height]) => {
      const length = width * height * 3;
      return fc.uint8Array({ minLength: length, maxLength: length }).map((rgb) => ({ width, height, rgb }));
    });
    const survives = async (frame) => (await pixelsOf(encodePng(frame))).equals(frame.rgb);
    await fc.assert(fc.asyncProperty(frames, survives), { seed: 1, numRuns: 30 });
  });

  test('any reply gives either actions or a protocol error', () => {
    const fields = fc.record(
      { nonce: fc.constant('n'), action: fc.jsonValue(), actions: fc.jsonValue() },
      { requiredKeys: ['nonce'] },
    );
    const lines = fc.oneof(
      fc.uint8Array(),
      fc.json(),
      fields.map((value) => JSON.stringify(value)),
    );
    const property = fc.property(lines, fc.constantFrom(undefined, ['wait', 'go']), (line, actions) => {
      const answer = parseReply(Buffer.from(line), { nonce: 'n', actions });
      return 'fault' in answer
        ? answer.fault.how === 'protocol-error'
        : answer.actions.every((each) => typeof each === 'string');
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe.concurrent('an agent that fails scores 0, with the cause', () => {
  test.each([
    [{ fault: 'crash' }, 'agent-crashed', /code 3/],
    [{ fault: 'exit' }, 'agent-exited', /code 0/],
    [{ fault: 'signal' }, 'agent-crashed', /SIGKILL|137/],
    [{ fault: 'flood' }, 'protocol-error', /over 1 MiB/],
    [{ say: 'hello' }, 'protocol-error', /print anything else to standard error/],
    [{ say: '{"nonce":"NONCE",' }, 'protocol-error', /not valid JSON/],
    [{ say: '{"nonce":"NONCE","\\ud800":1}' }, 'protocol-error', /unknown field, "\uFFFD"/],
    [{ say: '{"nonce":"old","actions":[]}' }, 'protocol-error', /nonce/],
    [{ say: '{"nonce":"NONCE","action":1}' }, 'protocol-error', /list of strings/],
    [{ say: '{"nonce":"NONCE","actions":["move 1 1","move 640 1"]}' }, 'protocol-error', /off the screen/],
    [{ say: '{"nonce":"NONCE","actions":["move 1 1\\n0 move 2 2"]}' }, 'protocol-error', /one line/],
  ])('%o', async (plan, how, cause) => {
    const { episode } = await inTurns({ turn: 2, ...plan });
    expect(episode).toMatchObject({
      verdict: 'verified',
      score: 0,
      ticks: 12,
      ended: { how, cause: expect.stringMatching(cause) },
    });
  });

  test('closing its output', async () => {
    const { episode } = await inTurns({}, { agent: `exec ${agent({ turn: 0, fault: 'close' })}` });
    expect(episode).toMatchObject({
      verdict: 'verified',
      score: 0,
      ended: { cause: 'It closed its standard output.' },
    });
  });

  test('a crash on a clock, whose last words are shown and never sealed', async () => {
    const long = await shortRubric({ limitTicks: 10_800 });
    const { episode, notices, out } = await playedHere({
      agent: agent({ turn: 2, fault: 'crash' }),
      pace: 'clock:60',
      rubric: long,
    });
    expect(episode).toMatchObject({ verdict: 'verified', score: 0, ended: { how: 'agent-crashed' } });
    expect(notices).toEqual(['lamps-0: the agent said: out of tokens']);
    expect(readFileSync(join(out, 'lamps-0/episode.json'), 'utf8')).not.toContain('tokens');
  });

  test('a hang on a clock, which counts among the response times', async () => {
    const { episode, sheet } = await playedHere({
      agent: agent({ turn: 0, fault: 'silence' }),
      pace: 'clock:60',
      rubric,
    });
    expect(episode).toMatchObject({ verdict: 'verified', score: 0, ticks: 60, ended: { how: 'game-over' } });
    expect(sheet.latency).toMatchObject({ decisions: 1, passes: false });
  });

  test('a hang on a clock, in a game that pays an idle player', async () => {
    const lanes = { engine: 'ggbench', frameDigest: 'rgb', limitTicks: 6 };
    const terms = { pace: 'clock:6', rubric: await shortRubric({ games: { 'dodge-lanes': lanes } }) };
    expect((await playedHere({ agent: 'builtin:idle', ...terms })).episode.score).toBeGreaterThan(0);
    const { episode, episodes } = await playedHere({ agent: () => new Promise(() => {}), ...terms });
    const failed = { score: 0, ended: { cause: 'The agent never answered.' } };
    expect([episode, episodes[0]]).toMatchObject([{ verdict: 'verified', ...failed }, failed]);
  });

  test('a hang on a clock, which an idle timeout cuts short', async () => {
    const terms = { pace: 'clock:6', idleTimeout: 0.5, rubric: await shortRubric({ limitTicks: 10_800 }) };
    const { episode } = await inTurns({ turn: 1, fault: 'silence' }, terms);
    expect(episode).toMatchObject({ verdict: 'verified', score: 0, ended: { how: 'idle-timeout' } });
  });

  test.each([
    ['idle-timeout', { turn: 1, fault: 'silence' }, { idleTimeout: 0.5 }],
    ['total-timeout', { think: 100 }, { totalTimeout: 0.5, idleTimeout: 100 }],
  ])('passing the %s', async (how, plan, timeouts) => {
    expect((await inTurns(plan, timeouts)).episode).toMatchObject({ verdict: 'verified', score: 0, ended: { how } });
  });

  test('leaving coin-run on its last step, with coins in hand', async () => {
    const cell = { rubric: 'starter-v1', games: ['coin-run'], seeds: [1000] };
    const whole = await playedHere({ agent: 'builtin:solver', ...cell });
    const moves = jsonLines(join(whole.out, 'coin-run-1000/decisions.jsonl')).map(({ reply }) =>
      Number(reply.actions[0]),
    );
    const cut = await playedHere({ agent: ({ tick }) => (tick < 79 ? moves[tick] : -1), ...cell });
    expect(whole.episode.score).toBeGreaterThan(0.5);
    expect(cut.episode).toMatchObject({ verdict: 'verified', score: 0, ticks: 79, ended: { how: 'protocol-error' } });
  });
});

describe.concurrent('an agent that never starts is unscored', () => {
  test.each([
    ['no-such-program-here', /not found/, 100],
    ['echo hello', /first line/, 100],
    ['cat', /within 0.2 s/, 0.2],
  ])('%s', async (command, cause, startTimeout) => {
    const { episode, episodes } = await inTurns({}, { agent: command, startTimeout });
    expect(episode).toMatchObject({
      verdict: 'unscored',
      score: null,
      problems: [{ message: expect.stringMatching(cause) }],
    });
    expect(episodes[0].score).toBeNull();
  });
});

describe.concurrent('the request ledger', () => {
  const good = '{"model":"m","usage":{"prompt_tokens":10,"completion_tokens":2}}';

  test('is sealed line by line, and a bad line costs the episode nothing', async () => {
    const { out, episode, notices } = await inTurns({ ledger: `\uFEFF${good}\r\n\nnot json\n${good}` });
    expect(readFileSync(join(out, 'lamps-0/requests.jsonl'), 'utf8')).toBe(
      `${good}\n{"model":"unknown","usage":null}\n${good}\n`,
    );
    expect(episode.verdict).toBe('verified');
    expect(notices).toEqual([expect.stringContaining('line 3')]);
  });

  test('is never read through a link that the agent puts in its place', async () => {
    const link = newPath('private.jsonl');
    writeFileSync(link, '{"model":"private"}\n');
    const { out } = await inTurns({ ledger: `${good}\n`, link });
    expect(readFileSync(join(out, 'lamps-0/requests.jsonl'), 'utf8')).toBe(`${good}\n`);
  });
});
