import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { eachSheet, joinSheets, publishSite, signRun, writeSheet } from '../../src/index.js';
import { openSiteFolder } from '../../src/publish/site-folder.js';
import { loadRubric } from '../../src/rubric/find.js';
import { filmedRun } from '../audit/evidence.js';
import { openPage } from '../support/browser.js';
import { tempDir, tickproof } from '../support/cli.js';
import { copyOf, editJson, filesIn, KEY, liveRun, recordRun, sheetOf, smallRubric } from '../support/runs.js';
import { deadLinks } from './support.js';

let rubric: string;
let runs: string[];

async function sheetsOf(paths, options = { rubric }) {
  const folder = tempDir();
  for (const [at, path] of paths.entries()) await writeSheet(join(folder, `${at}`), await sheetOf(path, options));
  return folder;
}

async function publish(sheets, site, options = {}) {
  const notices = [];
  const given = { rubrics: [rubric], onNotice: (notice) => notices.push(notice), ...options };
  return { ...(await publishSite(joinSheets(eachSheet([sheets])), site, given)), notices };
}

/** Tells a file that was written again from one that was left. */
const identities = (site) => Object.fromEntries(filesIn(site).map((file) => [file, statSync(join(site, file)).ino]));
const everything = (site) => filesIn(site).map((file) => `${file}\n${readFileSync(join(site, file), 'latin1')}`);

beforeAll(async () => {
  rubric = await smallRubric(['lamps', 'pairs'], {}, { limitTicks: 300 });
  runs = [
    await liveRun({ rubric, agent: { name: 'ace' } }),
    await liveRun({ rubric, agent: { name: 'idle' }, loses: ['lamps', 'pairs'] }),
  ];
});

describe('evidence', () => {
  test('each episode gets a replay, and each run a bundle that the command on its page verifies', async () => {
    const [site, bundle] = [tempDir(), join(tempDir(), 'idle.zip')];
    await signRun(runs[1], bundle, { key: KEY });
    const sheets = await sheetsOf([runs[0], bundle]);
    const { code, stderr } = await tickproof([
      'report',
      sheets,
      '--site',
      site,
      '--rubric',
      rubric,
      '--evidence',
      runs[0],
      bundle,
    ]);
    expect([code, stderr]).toEqual([0, expect.stringContaining('4 replays and 2 bundles')]);
    expect(deadLinks(site)).toEqual([]);

    const scores = [];
    for (const file of filesIn(site).filter((each) => each.endsWith('bundle.zip'))) {
      const cwd = join(site, file, '..');
      const [, command] = /<pre class="command">tickproof (.*?)</.exec(readFileSync(join(cwd, 'index.html'), 'utf8'));
      const { stdout } = await tickproof([...command.replace('rubric.json', rubric).split(' '), '--json'], { cwd });
      expect(stdout).toBe(`${JSON.stringify(JSON.parse(readFileSync(join(cwd, 'public-sheet.json'), 'utf8')))}\n`);
      scores.push(JSON.parse(stdout).score);
    }
    expect(scores.sort()).toEqual([0, 2]);
  });

  test('evidence that is not what the sheet was made from is named, and not shown', async () => {
    const changed = copyOf(runs[0]);
    appendFileSync(join(changed, 'lamps-0/inputs.txt'), '\n');
    const junk = join(tempDir(), 'junk.zip');
    writeFileSync(junk, 'not a zip');
    const site = tempDir();
    const sheets = await sheetsOf(runs);
    editJson(join(sheets, '1/sheet.json'), ({ episodes }) => Object.assign(episodes[0], { score: 1 }));
    expect(await publish(sheets, site, { evidence: [junk, changed, runs[1]] })).toMatchObject({
      replays: 1,
      bundles: 0,
      notices: [
        expect.stringContaining('junk.zip'),
        expect.stringContaining('lamps-0 gets no replay'),
        expect.stringContaining('not offered as a bundle'),
        'No evidence was found for 1 run: ace.',
      ],
    });
    expect(deadLinks(site)).toEqual([]);
  });

  test("a recording's page plays into its result, and shows the others", async () => {
    const { run, rubric: cup } = await filmedRun();
    const site = tempDir();
    const published = await publish(await sheetsOf([run], { rubric: cup }), site, { evidence: [run], rubrics: [cup] });
    expect(published).toMatchObject({ replays: 1, bundles: 1, notices: [] });
    const { page, errors } = await openPage(
      join(
        site,
        filesIn(site).find((file) => /^runs.*cup/.test(file)),
      ),
    );
    const shown = () => page.getAttribute('#player', 'data-shown').then(Number);
    await expect.poll(shown, { timeout: 60_000 }).toBeGreaterThanOrEqual(11_800);
    const text = await page.innerText('main');
    expect([text, errors]).toEqual([expect.stringContaining('which paid rung 1'), []]);
    expect(text).not.toMatch(/private|--reason/);
  });

  test('without their rubric, runs get no replay', async () => {
    expect(await publish(await sheetsOf(runs), tempDir(), { evidence: runs, rubrics: [] })).toMatchObject({
      replays: 0,
      bundles: 0,
      notices: [expect.stringContaining('rubrics that were not given: small')],
    });
  });

  test('no file tells of a held-out game, even from a sheet that reveals it', async () => {
    const { games } = loadRubric('arcade').rubric;
    const heldOut = { alias: 'game-b', pair: 'lamps' };
    const rules = (game, more = {}) => ({ ...games[game], limitTicks: 300, tags: ['any'], ...more });
    const secret = await smallRubric([], { games: { lamps: rules('lamps'), stacker: rules('stacker', { heldOut }) } });
    const run = await recordRun({ rubric: secret });
    const misplaced = copyOf(await recordRun({ rubric: secret, name: 'careless' }));
    writeFileSync(join(misplaced, 'lamps-0/stacker-notes.txt'), '');
    const site = tempDir();
    const sheets = await sheetsOf([run, misplaced], { rubric: secret, reveal: true });
    expect(everything(sheets).join()).toMatch(/stacker/);

    const options = { evidence: [run, misplaced], rubrics: [secret] };
    expect(await publish(sheets, site, options)).toMatchObject({ replays: 1, bundles: 0 });
    const own = everything(site);
    expect(own.filter((file) => /stacker/i.test(file))).toEqual([]);
    expect(own.filter((file) => /^runs.*lamps-0/.test(file))).toEqual([expect.stringContaining('"decisions":[]')]);
    expect(own.filter((file) => file.startsWith('games/game-b'))).toHaveLength(1);
    expect(deadLinks(site)).toEqual([]);
  });
});

describe('publishing again', () => {
  test("writes only what changed, removes what is gone, and leaves others' files", async () => {
    const site = tempDir();
    writeFileSync(join(site, 'CNAME'), 'example.org');
    const [one, both] = [await sheetsOf(runs.slice(0, 1)), await sheetsOf(runs)];
    await publish(one, site, { evidence: runs });
    const [first, firstTexts] = [identities(site), everything(site)];
    expect(await publish(one, site, { evidence: runs })).toMatchObject({ written: 0, removed: 0, replays: 2 });
    expect(identities(site)).toEqual(first);

    await publish(both, site, { evidence: runs });
    const second = identities(site);
    const rewritten = Object.keys(first).filter((file) => second[file] !== first[file]);
    expect(rewritten).toContain('index.html');
    expect(rewritten.filter((file) => /^(runs|agents|assets)\//.test(file))).toEqual([]);

    await publish(one, site, { evidence: runs });
    expect(everything(site)).toEqual(firstTexts);
  });

  test('a failure at the last file leaves the site as it was', async () => {
    const site = tempDir();
    await publish(await sheetsOf(runs.slice(0, 1)), site);
    editJson(join(site, '.tickproof-site.json'), ({ files }) => delete files['index.html']);
    const before = everything(site);
    await expect(publish(await sheetsOf(runs), site, { evidence: runs })).rejects.toThrow(
      /index.html is there already/,
    );
    expect(everything(site)).toEqual(before);
  });

  test('a mistyped path of evidence, or a site inside a run, is refused', async () => {
    const sheets = await sheetsOf(runs);
    await expect(publish(sheets, tempDir(), { evidence: [join(tempDir(), 'nowhere')] })).rejects.toThrow(/nowhere/);
    await expect(publish(sheets, join(runs[0], 'site'), { evidence: runs })).rejects.toThrow(/into the evidence/);
    expect(existsSync(join(runs[0], 'site'))).toBe(false);
  });

  test('clears up after a process that was killed, and gives way to one that is running', async () => {
    const site = tempDir();
    const workOf = (pid) => join(site, '.tickproof-work', String(pid));
    mkdirSync(workOf(process.ppid), { recursive: true });
    expect(() => openSiteFolder(site)).toThrow(/is publishing/);
    rmSync(workOf(process.ppid), { recursive: true });
    mkdirSync(workOf(2 ** 30));
    await publish(await sheetsOf(runs), site);
    expect(existsSync(join(site, '.tickproof-work'))).toBe(false);
  });

  test('a list of files that leads out of the folder is refused', async () => {
    const site = join(tempDir(), 'site');
    const sheets = await sheetsOf(runs);
    await publish(sheets, site);
    writeFileSync(join(site, '../mine'), '');
    editJson(join(site, '.tickproof-site.json'), ({ files }) => Object.assign(files, { '../mine': null }));
    await expect(publish(sheets, site)).rejects.toThrow(/Cannot tell which files/);
    expect(existsSync(join(site, '../mine'))).toBe(true);
  });
});
