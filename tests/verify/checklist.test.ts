import { expect, test } from 'vitest';
import { passed, runChecklist } from '../../src/formats/checklist.js';
import { sheetEpisodes } from '../../src/grade/episodes.js';
import { EvidenceError, UsageError } from '../../src/model/errors.js';

test('what was found before a rejection is kept, and no later check runs', async () => {
  function checkOutcome() {
    throw new EvidenceError('outcome-differs', 'It lost.');
  }
  async function* checklist() {
    yield passed('seal', { notes: ['First.'], ticks: 1 });
    yield passed('inputs', { notes: ['Second.'], ticks: 2, problems: [{ code: 'cheat-sign', message: 'Odd.' }] });
    yield passed('outcome', checkOutcome());
    yield { score: 1 };
  }
  const { problems, ...findings } = await runChecklist(checklist());
  expect(findings).toEqual({ checks: ['seal', 'inputs'], notes: ['First.', 'Second.'], ticks: 2, score: null });
  expect(problems.map(({ code }) => code)).toEqual(['cheat-sign', 'outcome-differs']);
});

test("a fault in a check is the verifier's, and not the submitter's", async () => {
  async function* checklist() {
    yield passed('seal');
    throw new TypeError('Broken.');
  }
  expect((await runChecklist(checklist())).problems).toEqual([
    { code: 'verifier-fault', message: 'The check could not be completed: Broken.' },
  ]);
});

test('such a fault keeps its hint', async () => {
  async function* checklist() {
    yield passed('seal');
    throw new UsageError('It is no picture.', { hint: 'Save it as a PNG.' });
  }
  const [{ message }] = (await runChecklist(checklist())).problems;
  expect(message).toBe('The check could not be completed: It is no picture. Save it as a PNG.');
});

test('a finding reaches the sheet only if it is listed as public', () => {
  const entry = { id: 'cup', game: 'cup', seed: null, problems: [] };
  const findings = { checks: [], problems: [], score: 1, ticks: 3, outcome: 'won', unlisted: 'A secret.' };
  const [row] = sheetEpisodes([{ entry, findings }], null, null);
  expect(row).toHaveProperty('outcome', 'won');
  expect(row).not.toHaveProperty('unlisted');
});
