import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { native } from '../../src/formats/native/format.js';
import { eachSheet, joinSheets, publishSite, signRun, verify, writeSheet } from '../../src/index.js';
import { openSiteFolder } from '../../src/publish/site-folder.js';
import { arcade } from '../../src/replay/arcade.js';
import { loadRubric } from '../../src/rubric/find.js';
import { decodeImage } from '../../src/system/image.js';
import { capturedRun, filmedRun, forgeFrames, viewing } from '../audit/evidence.js';
import { seriousFaults } from '../support/browser.js';
import { tempDir, tickproof } from '../support/cli.js';
import { copyOf, editJson, filesIn, KEY, liveRun, recordRun, sheetOf, smallRubric } from '../support/runs.js';
import { game, HEADER, panel, play, screenshots, step } from '../video/clips.js';
import { deadLinks } from './support.js';

let rubric: string;
let runs: string[];
/** The sheets of both runs, which no test changes. */
let both: string;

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

const replayIn = (site, id) =>
  join(
    site,
    filesIn(site).find((file) => file.startsWith('runs') && file.includes(id)),
  );

beforeAll(async () => {
  rubric = await smallRubric(['lamps', 'pairs'], {}, { limitTicks: 300 });
  runs = [
    await liveRun({ rubric, agent: { name: 'ace' } }),
    await liveRun({ rubric, agent: { name: 'idle' }, loses: ['lamps', 'pairs'] }),
  ];
  both = await sheetsOf(runs);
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
    const sheets = copyOf(both);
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

  test('a run that a browser can play is not replayed, and its page is the one that a replay would give', async () => {
    const started = vi.spyOn(arcade, 'start');
    const [quick, slow] = [tempDir(), tempDir()];
    expect(await publish(both, quick, { evidence: runs })).toMatchObject({ replays: 4, bundles: 2, notices: [] });
    expect(started).not.toHaveBeenCalled();
    const unsealed = vi.spyOn(native.seals, 'claimOf').mockResolvedValue(null);
    await publish(both, slow, { evidence: runs });
    expect(started).toHaveBeenCalled();
    for (const spy of [started, unsealed]) spy.mockRestore();
    expect(everything(quick)).toEqual(everything(slow));
  });

  test('where a sheet vouches for forged frames, the page says that it cannot confirm them', async () => {
    const forged = forgeFrames(copyOf(runs[1]), 'lamps-0', 1);
    const [honest, sheets, site] = [await sheetOf(runs[1], { rubric }), await sheetsOf([forged]), tempDir()];
    editJson(join(sheets, '0/sheet.json'), ({ episodes }) => {
      episodes[0] = { ...honest.episodes[0], evidence: episodes[0].evidence };
    });
    await publish(sheets, site, { evidence: [forged] });
    const { page, shown, goTo } = await viewing(replayIn(site, 'lamps-0'), { hash: '#tick=0' });
    await shown(0);
    expect(await page.innerText('#player')).toContain('Matches the replay');
    await goTo(300);
    expect(await page.innerText('#player')).toMatch(/drew it differently.*Not confirmed here/s);
  });

  test("a recording's page plays into each result, and gives no hint that only an auditor could follow", async () => {
    const { run, rubric: cup } = await filmedRun({ between: 8 });
    const site = tempDir();
    const published = await publish(await sheetsOf([run], { rubric: cup }), site, { evidence: [run], rubrics: [cup] });
    expect(published).toMatchObject({ replays: 1, bundles: 1, notices: [] });
    const { page, errors, shown, goTo, pane } = await viewing(replayIn(site, 'cup'));
    const played = await page.evaluate(async () => {
      const [player, speed] = ['#player', '#speed'].map((id) => document.querySelector(id));
      // Each picture is drawn in software, so this shows fewer. None is more than 0.4 s after the last.
      Object.assign(speed, { value: '4' }).dispatchEvent(new Event('change', { bubbles: true }));
      const seen = [];
      do {
        await new Promise(requestAnimationFrame);
        seen.push(Number(player.dataset.shown));
      } while (document.getElementById('play').ariaPressed === 'true' || !(seen.at(-1) >= 16_200));
      return seen;
    });
    const wasAt = (from, to) => played.some((at) => at >= from && at < to);
    expect([wasAt(4200, 5200), wasAt(7200, 8200), wasAt(9500, 13_000), wasAt(16_200, 16_500)]).toEqual([
      true,
      true,
      false,
      true,
    ]);
    await goTo('0:11.08', 11_080);
    expect(await pane('recorded').innerText()).toMatch(/not this frame\.$|reduced in quality$/);
    await page.locator('.sighting', { hasText: 'which paid rung 1' }).getByRole('button').click();
    await shown(5900);
    await page.waitForSelector('#play[aria-pressed="false"]');
    await shown(5900);
    expect(errors).toEqual([]);
    expect(await seriousFaults(page)).toEqual([]);
    const files = [replayIn(site, 'cup'), join(site, 'assets/replay.page.js')].map((file) =>
      readFileSync(file, 'utf8'),
    );
    expect(files.join().match(/is private|--(serve|png|reason)|tickproof (audit|review)|Discarded: /g)).toBeNull();
    expect(files[0]).not.toContain(join(run, '..'));
  });

  test('a site holds nothing of a held-out recording: not its name, its words or its pictures', async () => {
    const [open, hidden] = [await game(['Beginner']), await game(['Walrus Cove'])];
    const words = { like: 'secret.png', region: HEADER, text: 'KRAKEN', result: 'win' };
    const secretRules = { ...hidden.rules, screens: { won: words }, heldOut: { alias: 'game-b' } };
    const marked = (scene) => `${scene}<rect x="0" y="0" width="40" height="40" fill="#ff00ff"/>`;
    const won = marked(panel('KRAKEN', 'Walrus Cove'));
    const { run, rubric: films } = await capturedRun(
      { cup: open.rules, narwhal: secretRules },
      { ...open.screenshots, ...(await screenshots({ 'secret.png': won })) },
      {
        cup: [step(play, 1.2), step(panel('YOU WIN', 'Beginner'), 0.8)],
        narwhal: [step((seconds) => marked(play(seconds)), 1.2), step(won, 0.8)],
      },
    );
    const sheets = tempDir();
    const revealed = await verify(run, { rubric: films, reveal: true });
    await writeSheet(join(sheets, '0'), revealed.sheet, revealed.pictures);
    const site = tempDir();
    const published = await publish(sheets, site, { evidence: [run], rubrics: [films] });
    expect(published).toMatchObject({ replays: 1, bundles: 0, notices: [] });

    const SECRET = /narwhal|kraken|walrus/gi;
    /** For each picture, as a file or within one, whether it has the held-out game's magenta corner. */
    async function cornersIn(folder) {
      const inline = everything(folder).flatMap((text) => text.match(/(\/9j\/|iVBORw0KGgo)[\w+/]+=*/g) ?? []);
      const own = filesIn(folder).filter((file) => /\.(jpg|png)$/.test(file));
      const all = [
        ...inline.map((each) => Buffer.from(each, 'base64')),
        ...own.map((file) => readFileSync(join(folder, file))),
      ];
      const frames = await Promise.all(all.map((bytes) => decodeImage(bytes)));
      return new Set(frames.map(({ rgb: [red, green, blue] }) => red > 200 && green < 60 && blue > 200));
    }
    expect(new Set(everything(sheets).join().toLowerCase().match(SECRET))).toEqual(new Set(SECRET.source.split('|')));
    expect(await cornersIn(sheets)).toEqual(new Set([true, false]));
    const withoutPictures = everything(site)
      .join()
      .replace(/(\/9j\/|iVBORw0KGgo)[\w+/]+/g, '');
    expect(withoutPictures.match(SECRET)).toBeNull();
    expect(await cornersIn(site)).toEqual(new Set([false]));
    expect(filesIn(site).filter((file) => !/\.(html|css|js|json|csv)$|nojekyll/.test(file))).toEqual([]);
  });

  test('without their rubric, runs get no replay', async () => {
    expect(await publish(both, tempDir(), { evidence: runs, rubrics: [] })).toMatchObject({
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
    const one = join(both, '0');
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
    await publish(join(both, '0'), site);
    editJson(join(site, '.tickproof-site.json'), ({ files }) => delete files['index.html']);
    const before = everything(site);
    await expect(publish(both, site, { evidence: runs })).rejects.toThrow(/index.html is there already/);
    expect(everything(site)).toEqual(before);
  });

  test('a mistyped path of evidence, or a site inside a run, is refused', async () => {
    await expect(publish(both, tempDir(), { evidence: [join(tempDir(), 'nowhere')] })).rejects.toThrow(/nowhere/);
    await expect(publish(both, join(runs[0], 'site'), { evidence: runs })).rejects.toThrow(/into the evidence/);
    expect(existsSync(join(runs[0], 'site'))).toBe(false);
  });

  test('clears up after a process that was killed, and gives way to one that is running', async () => {
    const site = tempDir();
    const workOf = (pid) => join(site, '.tickproof-work', String(pid));
    mkdirSync(workOf(process.ppid), { recursive: true });
    expect(() => openSiteFolder(site)).toThrow(/is publishing/);
    rmSync(workOf(process.ppid), { recursive: true });
    mkdirSync(workOf(2 ** 30));
    await publish(both, site);
    expect(existsSync(join(site, '.tickproof-work'))).toBe(false);
  });

  test('a list of files that leads out of the folder is refused', async () => {
    const site = join(tempDir(), 'site');
    await publish(both, site);
    writeFileSync(join(site, '../mine'), '');
    editJson(join(site, '.tickproof-site.json'), ({ files }) => Object.assign(files, { '../mine': null }));
    await expect(publish(both, site)).rejects.toThrow(/Cannot tell which files/);
    expect(existsSync(join(site, '../mine'))).toBe(true);
  });
});
