import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { signRun } from '../../src/bundle/sign-run.js';
import { hideHeldOut } from '../../src/grade/held-out.js';
import { sheetFiles } from '../../src/report/write-sheet.js';
import { verifyEach } from '../../src/verify/verify.js';
import { tempDir } from '../support/cli.js';
import { filesIn, KEY } from '../support/runs.js';
import { membersOf, unzipped, zipBytes } from '../support/zips.js';
import { ENGINES, RUNS } from './evidence.js';

/** One of a folder's own files. They have the same names whatever the game is called. */
function fileIn(folder, n) {
  const files = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  const names = files.filter((each) => each.isFile() && !each.name.startsWith('stray')).map(({ name }) => name);
  return join(folder, names.sort()[n % names.length] ?? 'none');
}

/** `here` is the run's folder or an episode's, and `hidden` is the held-out episode's. */
const DAMAGE = {
  remove: ({ here, n }) => rmSync(fileIn(here, n), { force: true }),
  empty: ({ here, n }) => writeFileSync(fileIn(here, n), ''),
  quote: ({ here, n, secret }) => appendFileSync(fileIn(here, n), `${secret}\n`),
  replace: ({ here, n, secret }) => writeFileSync(fileIn(here, n), JSON.stringify({ [secret]: secret })),
  stray: ({ here, secret }) => writeFileSync(join(here, `stray-my${secret}log.txt`), ''),
  manyStrays({ here, secret }) {
    mkdirSync(join(here, `${secret}s`), { recursive: true });
    for (let n = 0; n < 25; n++) writeFileSync(join(here, `${secret}s`, `${n}`), '');
  },
  litter: ({ here, secret }) => writeFileSync(join(here, `stray-${secret}.txt:Zone.Identifier`), ''),
  leftover: ({ hidden }) => cpSync(hidden, `${hidden}_old`, { recursive: true }),
  misplace: ({ hidden, open }) => cpSync(hidden, open, { recursive: true }),
  strip({ run }) {
    for (const name of ['run.json', 'run.seal.json', 'config.json', 'summary.json', 'gymnasium.json'])
      rmSync(join(run, name), { force: true });
  },
};

const damage = fc.record({
  kind: fc.constantFrom(...Object.keys(DAMAGE)),
  where: fc.constantFrom('run', 'open', 'hidden'),
  n: fc.nat(5),
});

/** Puts the run, as it is sent and then damaged, in a folder of submissions. */
async function submit(made, secret, { signed, zipped, damages }) {
  const folder = tempDir();
  const run = join(folder, 'sent');
  if (signed) {
    await signRun(made.run, `${made.run}.zip`, { key: KEY });
    for (const { name, data } of await unzipped(`${made.run}.zip`)) {
      mkdirSync(dirname(join(run, name)), { recursive: true });
      writeFileSync(join(run, name), data);
    }
  } else renameSync(made.run, run);
  const places = { run, open: join(run, made.open), hidden: join(run, made.hidden) };
  for (const { kind, where, n } of damages) DAMAGE[kind]({ ...places, here: places[where], n, secret });
  if (zipped) {
    writeFileSync(`${run}.zip`, zipBytes(membersOf(run)));
    rmSync(run, { recursive: true });
  }
  expect(filesIn(folder)).not.toEqual([]);
  return folder;
}

/** All that comes out without `reveal`, and what a report makes of the revealed sheet. */
async function publicOutput(format, secret, sending) {
  const made = await RUNS[format](secret);
  const folder = await submit(made, secret, sending);
  const output = [];
  const options = { ...ENGINES, rubric: made.rubric, jobs: 1 };
  for await (const result of verifyEach([folder], { ...options, onNotice: (notice) => output.push(notice) })) {
    if ('error' in result) output.push(result.shown, result.error.describe());
    else output.push(result.shown, result.folder, ...(await sheetFiles(result.sheet, result.pictures)));
  }
  for await (const result of sending.revealed ? verifyEach([folder], { ...options, reveal: true }) : [])
    if ('sheet' in result) output.push(JSON.stringify(hideHeldOut(result.sheet), null, 1));
  return output
    .flat()
    .join('\n')
    .replaceAll(folder, 'FOLDER')
    .replace(/[0-9a-f]{8,}/g, 'DIGEST');
}

// One name sorts before the public game's, and one after it.
const names = fc.tuple(fc.stringMatching(/^ab[qxz]{3,6}$/), fc.stringMatching(/^zq[a-z]{4,12}$/));
const sending = fc.record({
  signed: fc.boolean(),
  zipped: fc.boolean(),
  revealed: fc.boolean(),
  damages: fc.array(damage, { maxLength: 3 }),
});
const WHOLE = { signed: false, zipped: false, revealed: true, damages: [] };

test.each(Object.keys(RUNS))(
  'renaming a held-out game changes nothing public but digests: %s',
  async (format) => {
    const property = fc.asyncProperty(names, sending, async (pair, how) => {
      const [first, second] = await Promise.all(pair.map((secret) => publicOutput(format, secret, how)));
      expect(second).toBe(first);
      if (how.damages.length === 0) expect(first).toContain('game-1');
    });
    const numRuns = Number(process.env.PROPERTY_RUNS ?? 12);
    await fc.assert(property, { seed: 12, numRuns, endOnFailure: true, examples: [[['abyss', 'zephyr'], WHOLE]] });
  },
  600_000,
);
