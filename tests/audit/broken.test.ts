import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openAudit } from '../../src/audit/audit.js';
import { RunWriter } from '../../src/formats/native/write/run-writer.js';
import { AUDIT_POINTERS } from '../../src/model/hints.js';
import { cleared, newRun, playAttempts, QUEST, rubricWith } from '../saves/support.js';
import { ROOT, tempDir } from '../support/cli.js';
import { copyOf, editJson, editText, KEY, readJson, reseal } from '../support/runs.js';
import {
  audited,
  DISPUTED,
  forgeFrames,
  htmlOf,
  PARTING,
  retouchedRun,
  savedRun,
  snowRun,
  viewing,
} from './evidence.js';

const codesOf = ({ problems }) => problems.map(({ code }) => code);

async function afterChanging(change, id = 'bricks-0') {
  const run = copyOf(DISPUTED);
  change((name) => join(run, id, name), run);
  return audited(run, id);
}

test('an input that was edited after sealing is found by the frame that it changes', async () => {
  const { report } = await afterChanging((at) =>
    editText(at('inputs.txt'), (text) => text.replace('588 move 44', '588 move 45')),
  );
  expect([report.verdict, codesOf(report), report.firstDivergentTick]).toEqual(['rejected', ['file-changed'], 589]);
});

test.each([
  ['episode.json', 'file-missing'],
  ['episode.seal.json', 'seal-missing'],
  ['decisions.jsonl', 'file-missing'],
  ['../run.seal.json', 'seal-missing'],
])('without %s, the replay is still compared', async (name, code) => {
  const { report } = await afterChanging((at) => rmSync(at(name)));
  expect(report).toMatchObject({ verdict: 'rejected', firstDivergentTick: PARTING });
  expect(codesOf(report)).toContain(code);
  expect(report.decisions).toHaveLength(name === 'decisions.jsonl' ? 0 : 6);
});

test('logs that were saved with CRLF are rejected, and still shown in full', async () => {
  const { report } = await afterChanging((at) => {
    for (const log of ['inputs.txt', 'frames.txt']) editText(at(log), (text) => text.replaceAll('\n', '\r\n'));
  });
  expect(report).toMatchObject({ verdict: 'rejected', firstDivergentTick: PARTING, replay: { ticks: 1641 } });
});

test('a broken line of inputs ends the replay, and the frames before it are shown', async () => {
  const audit = await afterChanging((at) => editText(at('inputs.txt'), (text) => text.replace('\n594 ', '\nx94 ')));
  expect(audit.report).toMatchObject({
    verdict: 'rejected',
    firstDivergentTick: null,
    replay: { ticks: 588 },
    tick: 588,
  });
  expect(audit.report.notes).toContain('The replay stops at tick 588, since no later input can be read.');
  const { pane, shown, goTo, errors } = await viewing(await htmlOf(audit));
  await shown(588);
  await goTo(589);
  expect([await pane('replayed').innerText(), errors]).toEqual([expect.stringContaining('no frame here'), []]);
});

test('a replay that a broken input cuts short is not set against the claim', async () => {
  const audit = await afterChanging((at) => appendFileSync(at('inputs.txt'), '700 move 9 9\nbroken\n'));
  expect(audit.report).toMatchObject({ firstDivergentTick: PARTING, replay: { ticks: 700 } });
  expect(audit.text()).toContain('could go only to tick 700');
  expect(audit.text()).not.toContain('unfinished');
});

test('decisions are shown up to a broken line of their log', async () => {
  const { report } = await afterChanging((at) =>
    editText(at('decisions.jsonl'), (text) => text.replace('"tick":606', 'broken')),
  );
  expect(report.decisions.map(({ tick }) => tick)).toEqual([588, 594, 600]);
  expect(report.notes).toEqual(['bricks-0/decisions.jsonl cannot be read from line 102 on.']);
});

test('frames are compared up to a broken line of their log, and replayed to the end', async () => {
  const { report } = await afterChanging((at) =>
    editText(at('frames.txt'), (text) => text.replace('\n700 ', '\n700  ')),
  );
  expect(report).toMatchObject({ divergence: { tick: PARTING, frames: 99 }, replay: { ticks: 1641 } });
  expect(report.notes.join()).toContain('only up to tick 699');
});

test('an input that the game refuses is where the audit opens', async () => {
  const audit = await afterChanging((at, run) => {
    editText(at('inputs.txt'), (text) => text.replace('588 move 44 464', '588 fly <b>away</b>'));
    editText(at('decisions.jsonl'), (text) => text.replace(/("tick":588,.*)move 44 464/, '$1fly <b>away</b>'));
    reseal(run);
  });
  expect(audit.report).toMatchObject({ verdict: 'rejected', tick: 588, replay: { ticks: 588 } });
  expect(audit.report.notes).toEqual(['The replay stops at tick 588, where the game refuses an input.']);
  const { page, shown, errors } = await viewing(await htmlOf(audit));
  await shown(588);
  expect([await page.innerText('#log'), errors]).toEqual([expect.stringContaining('fly <b>away</b>'), []]);
});

test('a false claim over true frames diverges at its last tick', async () => {
  const { report } = await afterChanging((at, run) => {
    editJson(at('episode.json'), ({ replay }) => Object.assign(replay, { outcome: 'lost', score: 0 }));
    reseal(run);
  }, 'lamps-0');
  expect(report).toMatchObject({ divergence: null, claim: { outcome: 'lost' }, replay: { outcome: 'won' } });
  expect(report.firstDivergentTick).toBe(report.replay.ticks);
});

test('frames that run ahead of the replay are placed in it', async () => {
  const run = copyOf(DISPUTED);
  const lines = readFileSync(join(run, 'bricks-0/frames.txt'), 'utf8').split('\n');
  const digests = new Map(lines.map((line) => line.split(' ')));
  const { report } = await audited(
    forgeFrames(run, 'bricks-0', 300, () => digests.get('304')),
    'bricks-0',
  );
  expect(report.divergence).toMatchObject({ tick: 300, sameAsReplayAt: 304 });
});

test('an episode of another version of the game is not said to differ', async () => {
  const { report } = await afterChanging((at, run) => {
    editJson(at('episode.json'), ({ replay }) => Object.assign(replay, { version: '0' }));
    reseal(run);
  });
  expect(report).toMatchObject({ verdict: 'unscored', firstDivergentTick: null, divergence: null });
});

test('without its engine, an episode has a verdict, its decisions and a page, and says why it has no frame', async () => {
  const { run, options } = await snowRun();
  const audit = await audited(run, 'storm', { rubric: options.rubric });
  expect([audit.report.verdict, codesOf(audit.report)]).toEqual(['unscored', ['engine-missing']]);
  await expect(audit.writePng(join(tempDir(), 'a.png'))).rejects.toThrow(/no frame at tick 400.*cannot be replayed/);
  const { page, shown, errors } = await viewing(await htmlOf(audit));
  await shown(400);
  expect([await page.innerText('#player'), errors]).toEqual([
    expect.stringMatching(/no frames to show.*no action/s),
    [],
  ]);
});

test('an engine that fails only at drawing still finds the divergence', async () => {
  const { run, options } = await snowRun();
  const engines = { snow: `SNOW_BLIND=1 ${options.engines.snow}` };
  const { report } = await audited(forgeFrames(run, 'storm-0', 200), 'storm', { ...options, engines });
  expect(report).toMatchObject({ divergence: { tick: 200 }, notes: [expect.stringContaining('cannot draw it')] });
});

test('an episode that is still open is replayed as far as it has got', async () => {
  const manifest = readJson(join(DISPUTED, 'run.json'));
  const run = await RunWriter.create(join(tempDir(), 'run'), manifest, KEY);
  const episode = await run.begin({ game: 'bricks', seed: '0' });
  for (const log of ['inputs.txt', 'frames.txt'] as const) {
    const lines = readFileSync(join(DISPUTED, 'bricks-0', log), 'utf8').match(/.*\n/g);
    episode.append(log, lines.filter((line) => Number.parseInt(line, 10) <= 500).join(''));
  }
  episode.checkpoint();
  episode.release();
  const { report } = await audited(run.folder, 'bricks-0');
  expect(report).toMatchObject({ verdict: 'unscored', firstDivergentTick: null, replay: { ticks: 500 }, notes: [] });
});

test('a long history of saves is cut in the file, and an overrun of the budget is told', async () => {
  const rubric = await rubricWith({ quest: QUEST });
  const run = await newRun(rubric);
  const between = Array.from({ length: 450 }, (_, n) => ['interval', n + 1, cleared(1)]);
  await playAttempts(run, 'quest', [{ snapshots: [['start', 0, {}], ...between, ['end', 451, cleared(1)]] }]);
  const page = readFileSync(await htmlOf(await audited(run.folder, 'quest', { rubric })), 'utf8');
  expect(page).toContain('This file lists 400 of the 452 snapshots');
  expect(page).toContain('The time budget ends at 0:01:40.000');
});

test('pictures that are gone or are no PNG are left out, and the rest are compared', async () => {
  const { run } = retouchedRun(17);
  rmSync(join(run, 'coin-run-1000/frames/0003.png'));
  writeFileSync(
    join(run, 'coin-run-1000/frames/0005.png'),
    '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
  );
  const { report } = await audited(run, 'coin-run-1000');
  expect(report).toMatchObject({ verdict: 'rejected', firstDivergentTick: 17, divergence: { frames: 1 } });
  expect(report.notes).toEqual(['2 of the 40 recorded pictures cannot be read, from tick 3.']);
});

test('the pictures of an episode whose ledger is unreadable are still shown', async () => {
  const { run, retouched } = retouchedRun(17);
  appendFileSync(join(run, 'coin-run-1000/events.jsonl'), 'not JSON\n');
  const audit = await audited(run, 'coin-run-1000', { tick: 17 });
  expect(audit.report).toMatchObject({ verdict: 'rejected', replay: null });
  const { shown, pixels } = await viewing(await htmlOf(audit));
  await shown(17);
  expect((await pixels('recorded')).equals(retouched)).toBe(true);
});

test('saves show each rung with the value that decided it, also when their seal is broken', async () => {
  const { run, rubric } = await savedRun();
  const { page, errors } = await viewing(await htmlOf(await audited(run, 'quest', { rubric })));
  expect(await page.innerText('main')).toMatch(/level-4\s+40\s+blocked\s+slots\/ann.json has cleared\[2\] = 4/);
  expect(errors).toEqual([]);
  writeFileSync(join(run, 'quest/extra.txt'), '');
  const { report } = await audited(run, 'quest', { rubric });
  expect([report.verdict, report.episode.score]).toEqual(['rejected', null]);
  expect(report.ladder.map(({ status }) => status)).toEqual(['earned', 'earned', 'missing', 'blocked']);
  expect(report.notes.join()).toContain('earns nothing');
});

test('the inputs of imported saves keep their times, and all of them can be reached', async () => {
  const at = (name) => join(ROOT, 'fixtures/format-1', name);
  const audit = await audited(at('captured.zip'), 'mine', { rubric: at('trial.json'), seconds: 3 });
  expect(audit.report).toMatchObject({ inputs: [{ seconds: 1 }, { seconds: 3 }], notes: [] });
  await expect(audit.writePng(join(tempDir(), 'a.png'))).rejects.toThrow('has saves, and no recording');
});

test('whatever is done to a file of an episode, its audit says rejected and makes a page', async () => {
  const [run, page] = [copyOf(DISPUTED), join(tempDir(), 'a.html')];
  const names = fc.constantFrom('inputs.txt', 'frames.txt', 'episode.json', 'decisions.jsonl');
  const splice = fc.tuple(
    fc.double({ min: 0, max: 1, noNaN: true }),
    fc.nat(40),
    fc.stringMatching(/^[0-9 \nx"]{1,8}$/),
  );
  const property = fc.asyncProperty(names, splice, async (name, [share, lost, added]) => {
    const file = join(run, 'lamps-0', name);
    const text = readFileSync(file, 'utf8');
    const at = Math.floor(share * text.length);
    const changed = text.slice(0, at) + added + text.slice(at + lost);
    fc.pre(changed !== text);
    writeFileSync(file, changed);
    const audit = await openAudit(run, 'lamps-0').finally(() => writeFileSync(file, text));
    await audit.writeHtml(page).finally(audit.close);
    expect(audit.report.verdict).toBe('rejected');
  });
  await fc.assert(property, { seed: 7, numRuns: 40 });
});

test('an audit does not send its reader to an audit, and keeps other advice', async () => {
  const disputed = await audited(DISPUTED, 'bricks-0');
  expect(disputed.report.problems[0].message).toContain(AUDIT_POINTERS.divergence);
  for (const shown of [disputed.text(), readFileSync(await htmlOf(disputed), 'utf8')]) {
    expect(shown).toContain(`parts from the replay at tick ${PARTING}.`);
    expect(shown).not.toContain('shows that frame');
  }
  const at = (name) => join(ROOT, 'fixtures/format-1', name);
  const open = await audited(at('interrupted'), 'balloons-0', { rubric: at('balloons.json') });
  expect(open.text()).toContain('--resume');
});
