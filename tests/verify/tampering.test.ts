import {
  appendFileSync,
  copyFileSync,
  cpSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { signRun } from '../../src/index.js';
import { tempDir } from '../support/cli.js';
import {
  copyOf,
  editJson,
  editText,
  filesIn,
  KEY,
  OTHER_KEY,
  problemsOf,
  readJson,
  recordRun,
  reseal,
  sheetOf,
  smallRubric,
} from '../support/runs.js';
import { unzipped, zipOf } from '../support/zips.js';

let rubric: string;
let honest: string;
let loser: string;

beforeAll(async () => {
  rubric = await smallRubric(['lamps', 'pairs'], {}, { limitTicks: 600 });
  honest = await recordRun({ rubric });
  loser = await recordRun({ rubric, agent: 'builtin:idle' });
});

async function edited(run, edit) {
  const copy = copyOf(run);
  edit(copy, (name) => join(copy, name));
  return sheetOf(copy, { rubric });
}

function expectRejected(sheet, file) {
  expect(sheet.score).toBeNull();
  expect(
    problemsOf(sheet)
      .map(({ message }) => message)
      .join('\n'),
  ).toContain(file);
  expect(problemsOf(sheet).some(({ code }) => /^(file-|seal-|malformed|wrong-run)/.test(code))).toBe(true);
}

const flipped = (bytes) =>
  Buffer.from(bytes).fill(bytes[bytes.length >> 1] ^ 1, bytes.length >> 1, (bytes.length >> 1) + 1);

describe('without the key', () => {
  test('the honest run has a score', async () => {
    expect((await sheetOf(honest, { rubric })).score).toBe(2);
  });

  test('changing or removing any file leaves no score, and the message names it', async () => {
    expect(filesIn(honest)).toHaveLength(12);
    for (const file of filesIn(honest)) {
      expectRejected(await edited(honest, (_, at) => writeFileSync(at(file), flipped(readFileSync(at(file))))), file);
      expectRejected(await edited(honest, (_, at) => rmSync(at(file))), file);
    }
  });

  test("swapping any file with another episode's leaves no score", async () => {
    for (const name of filesIn(join(honest, 'lamps-0'))) {
      const sheet = await edited(honest, (_, at) => {
        copyFileSync(join(honest, 'lamps-0', name), at(`pairs-0/${name}`));
        copyFileSync(join(honest, 'pairs-0', name), at(`lamps-0/${name}`));
      });
      expectRejected(sheet, `lamps-0/${name}`);
    }
  });

  test.each(['notes.txt', 'lamps-0/notes.txt', 'lamps-0/requests.jsonl'])('adding %s leaves no score', async (file) => {
    expectRejected(await edited(honest, (_, at) => writeFileSync(at(file), '')), file);
  });

  test('a second copy of an episode is rejected', async () => {
    expectRejected(
      await edited(honest, (_, at) => cpSync(at('lamps-0'), at('lamps-1'), { recursive: true })),
      'lamps-1/',
    );
  });

  test('a run stripped of its seals is rejected, not read as unsigned', async () => {
    const strip = (pattern) => (run, at) => {
      for (const file of filesIn(run).filter((name) => pattern.test(name))) rmSync(at(file));
    };
    expectRejected(await edited(honest, strip(/seal/)), 'run.seal.json');
    expectRejected(await edited(honest, strip(/seal|^run/)), 'run.seal.json');
    expect((await edited(honest, strip(/seal/))).trust).toBeNull();
  });

  test('a deleted episode is rejected, since the seal lists it', async () => {
    expectRejected(
      await edited(loser, (_, at) => rmSync(at('lamps-0'), { recursive: true })),
      'lamps-0/episode.seal.json',
    );
  });

  test('a link is never followed, even to the right bytes', async () => {
    const sheet = await edited(honest, (_, at) => {
      const outside = join(tempDir(), 'inputs.txt');
      renameSync(at('lamps-0/inputs.txt'), outside);
      symlinkSync(outside, at('lamps-0/inputs.txt'));
    });
    expectRejected(sheet, 'lamps-0/inputs.txt cannot be read: it is a link');
  });

  test('one bad episode does not stop the others', async () => {
    const { episodes } = await edited(honest, (_, at) => appendFileSync(at('lamps-0/inputs.txt'), 'x'));
    expect(episodes.map(({ verdict }) => verdict)).toEqual(['rejected', 'verified']);
  });

  test('the same holds for every member of a bundle', async () => {
    const bundle = join(tempDir(), 'bundle.zip');
    await signRun(honest, bundle, { key: OTHER_KEY });
    const members = await unzipped(bundle);
    const sheetWith = (changed) => sheetOf(zipOf(changed, 'tickproof bundle'), { rubric });
    expect((await sheetWith(members)).score).toBe(2);
    for (const member of members) {
      const others = members.filter((each) => each !== member);
      expectRejected(await sheetWith([...others, { name: member.name, data: flipped(member.data) }]), member.name);
      expectRejected(await sheetWith(others), member.name);
    }
    expectRejected(await sheetWith([...members, { name: 'extra.txt' }]), 'extra.txt');
  });
});

describe('sealed again with a valid key', () => {
  const forged = (run, edit, options = {}) =>
    edited(run, (copy, at) => {
      edit(at);
      reseal(copy, options);
    });
  const lamps = (sheet) => {
    expect(sheet.score).toBeNull();
    const { verdict, problems } = sheet.episodes.find(({ id }) => id.startsWith('lamps'));
    return { verdict, ...problems[0] };
  };
  /** A careful forger takes out the decisions, which would give the edit away. */
  const editInputs = (at, change) => {
    editText(at('lamps-0/inputs.txt'), change);
    rmSync(at('lamps-0/decisions.jsonl'));
  };

  test('sealing again changes nothing by itself', async () => {
    expect((await forged(honest, () => {}, { key: OTHER_KEY })).score).toBe(2);
  });

  test('a loss relabelled as a win', async () => {
    const win = (at) =>
      editJson(at('lamps-0/episode.json'), ({ replay }) => Object.assign(replay, { outcome: 'won', score: 1 }));
    expect(lamps(await forged(loser, win))).toMatchObject({ verdict: 'rejected', code: 'outcome-differs' });
    const score = (at) => editJson(at('lamps-0/episode.json'), ({ replay }) => Object.assign(replay, { score: 1 }));
    expect(lamps(await forged(loser, score))).toMatchObject({ verdict: 'rejected', code: 'outcome-differs' });
  });

  test('an edited input', async () => {
    const change = (text) => text.replace(/^0 (\w+) \d+ \d+\n(0 press \d+ \d+\n)?/, '0 $1 5 5\n');
    expect(lamps(await forged(honest, (at) => editText(at('lamps-0/inputs.txt'), change))).verdict).toBe('rejected');
    expect(lamps(await forged(honest, (at) => editInputs(at, change)))).toMatchObject({
      verdict: 'rejected',
      code: 'frame-differs',
      tick: 1,
    });
  });

  test('one edited frame digest, named by its tick', async () => {
    const [tick, digest] = readFileSync(join(honest, 'lamps-0/frames.txt'), 'utf8').split('\n')[5].split(' ');
    const sheet = await forged(honest, (at) =>
      editText(at('lamps-0/frames.txt'), (text) => text.replace(`${tick} ${digest}`, `${tick} ${'0'.repeat(64)}`)),
    );
    expect(lamps(sheet)).toMatchObject({ verdict: 'rejected', code: 'frame-differs', tick: Number(tick) });
  });

  test('frames left out altogether', async () => {
    const sheet = await forged(honest, (at) => {
      rmSync(at('lamps-0/frames.txt'));
      editJson(at('lamps-0/episode.json'), ({ replay }) => Object.assign(replay, { frameDigest: null }));
    });
    expect(lamps(sheet)).toMatchObject({ verdict: 'unscored', code: 'rules-differ' });
  });

  test('another seed', async () => {
    const other = await recordRun({ rubric, seeds: ['7'] });
    const passOff = (relabel) => (at) => {
      rmSync(at('lamps-0'), { recursive: true });
      cpSync(join(other, 'lamps-7'), at('lamps-0'), { recursive: true });
      if (relabel) editJson(at('lamps-0/episode.json'), (record) => Object.assign(record, { seed: '0' }));
    };
    expect(lamps(await forged(loser, passOff(false)))).toMatchObject({ verdict: 'rejected', code: 'wrong-run' });
    expect(lamps(await forged(loser, passOff(true)))).toMatchObject({
      verdict: 'rejected',
      code: 'frame-differs',
      tick: 0,
    });
  });

  test('an episode taken from another run', async () => {
    const borrow = (at) => cpSync(join(honest, 'lamps-0'), at('lamps-0'), { recursive: true });
    expect(lamps(await forged(loser, borrow, { rebind: false }))).toMatchObject({
      verdict: 'rejected',
      code: 'wrong-run',
    });
    expect(lamps(await edited(loser, (_, at) => borrow(at)))).toMatchObject({ verdict: 'rejected', code: 'wrong-run' });
  });

  test('a dropped loss, even when the plan is shortened too', async () => {
    const sheet = await forged(loser, (at) => {
      rmSync(at('lamps-0'), { recursive: true });
      editJson(at('run.json'), ({ cells }) => cells.shift());
    });
    expect(lamps(sheet)).toMatchObject({ verdict: 'unscored', code: 'not-played' });
  });

  test('inputs that the pace does not allow', async () => {
    const sheet = await forged(honest, (at) =>
      editJson(at('run.json'), (run) => Object.assign(run, { pace: 'ticks:7' })),
    );
    expect(lamps(sheet)).toMatchObject({ verdict: 'rejected', code: 'pace-violated' });
  });

  test('an input after the end, or outside the grammar', async () => {
    const { ticks } = readJson(join(honest, 'lamps-0/episode.json')).replay;
    const late = await forged(honest, (at) => editInputs(at, (text) => `${text}${Math.ceil(ticks / 3) * 3} down A\n`));
    expect(lamps(late)).toMatchObject({ verdict: 'rejected', code: 'inconsistent' });
    const odd = await forged(honest, (at) => editInputs(at, (text) => `0 click 1.5 2\n${text}`));
    expect(lamps(odd)).toMatchObject({ verdict: 'rejected', code: 'bad-input', tick: 0 });
  });

  test("a win after the rubric's time limit is worth nothing", async () => {
    const short = await smallRubric(['lamps', 'pairs'], {}, { limitTicks: 10 });
    const sheet = await sheetOf(honest, { rubric: short });
    expect(sheet.score).toBe(0);
    expect(sheet.rubric.recordedUnder.digest).toBe(readJson(rubric).digest);
  });

  test('a game of another version is unscored, not rejected', async () => {
    const sheet = await forged(honest, (at) =>
      editJson(at('lamps-0/episode.json'), ({ replay }) => Object.assign(replay, { version: '99' })),
    );
    expect(lamps(sheet)).toMatchObject({ verdict: 'unscored', code: 'engine-version' });
  });

  test('a seal may not list a file that the format does not name', async () => {
    const sheet = await forged(honest, (at) => writeFileSync(at('lamps-0/key.pem'), KEY.publicKey));
    expect(lamps(sheet)).toMatchObject({ verdict: 'rejected', code: 'malformed' });
  });
});
