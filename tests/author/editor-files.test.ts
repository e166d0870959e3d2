import { chmodSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openLooseEpisode } from '../../src/author/loose-episode.js';
import { gradeDraft } from '../../src/evidence/grade-draft.js';
import { stageRecording } from '../../src/evidence/screens/stage.js';
import { editRubric, freezeRubric, loadRubric } from '../../src/index.js';
import { QUEST } from '../saves/support.js';
import { tempDir } from '../support/cli.js';
import { game, panel, step } from '../video/clips.js';
import { film, rubricOf } from './support.js';

async function serve(file, options = {}) {
  const { url, close } = await editRubric(file, options);
  onTestFinished(close);
  const post = (path, body, headers = {}) =>
    fetch(new URL(path, url), { method: 'POST', body, headers: { 'content-type': 'application/json', ...headers } });
  const call = async (name, given = {}) => (await post(`call/${name}`, JSON.stringify(given))).json();
  return { post, call };
}

function folderWith(files) {
  const folder = tempDir();
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
  return { folder, file: join(folder, 'cup.json'), names: () => readdirSync(folder).sort() };
}

describe("the editor's files", () => {
  test('a frozen rubric is untouched until the next freeze, and then kept, with all that the page does not show', async () => {
    const { rules, screenshots } = await game([null], { brief: 'Win the cup.' });
    const frozen = await freezeRubric({ rubric: rubricOf({ cup: rules, quest: QUEST }), screenshots });
    const text = JSON.stringify(frozen);
    const pictures = Object.entries(screenshots).map(([name, base64]) => [name, Buffer.from(base64, 'base64')]);
    const { file, names } = folderWith({ 'cup.json': text, ...Object.fromEntries(pictures) });
    chmodSync(file, 0o600);
    const { call } = await serve(file);
    const { rubric, revision, state } = await call('open');
    expect(state).toBe('frozen');
    delete rubric.games.cup.screens.lost;
    const saved = await call('save', { rubric, revision });
    expect(readFileSync(file, 'utf8')).toBe(text);
    expect(statSync(`${file}.draft`).mode).toBe(statSync(file).mode);
    expect((await call('save', { rubric: frozen, revision })).message).toContain('changed in another tab');

    const { kept } = await call('freeze', { rubric, revision: saved.revision });
    expect(loadRubric(kept).rubric).toEqual(frozen);
    expect(loadRubric(file).rubric.games).toEqual(rubric.games);
    expect(names()).toEqual(['cup.json', expect.stringMatching(/^cup\.was-\w{8}\.json$/), 'lost.png', 'won.png']);
  });

  test("a frame is on disk while the draft names it, and never takes another file's place", async () => {
    const { folder, file, names } = folderWith({ 'cup-won.png': 'mine' });
    const { call } = await serve(file, { recordings: [await film([step(panel('YOU WIN'), 1)])] });
    const { rubric: blank, revision } = await call('open');
    const { like } = await call('take', { recording: 0, at: 0, label: '../won' });
    const rubric = structuredClone(blank);
    rubric.games.cup.screens.won = { like, region: [0, 0, 0, 0], result: 'win' };
    const saved = await call('save', { rubric, revision });
    expect(names()).toEqual(['cup-won-2.png', 'cup-won.png', 'cup.json.draft']);
    const undone = await call('save', { rubric: blank, revision: saved.revision });
    expect(names()).toEqual(['cup-won.png', 'cup.json.draft']);
    await call('save', { rubric, revision: undone.revision });
    expect(names()).toContain('cup-won-2.png');
    expect(readFileSync(join(folder, 'cup-won.png'), 'utf8')).toBe('mine');
  });

  test('a file that changed after its draft is offered beside it', async () => {
    const { rules } = await game([null]);
    const [newer, draft] = [1, 2].map((budgetSeconds) => rubricOf({ cup: { ...rules, budgetSeconds } }));
    const { file } = folderWith({ 'cup.json': JSON.stringify(newer), 'cup.json.draft': JSON.stringify(draft) });
    utimesSync(`${file}.draft`, 1, 1);
    expect(await (await serve(file)).call('open')).toMatchObject({ rubric: draft, newerFile: newer });
  });

  test('a scan ends when nothing waits for it', async () => {
    const { rules, screenshots } = await game([null]);
    const path = await film([step(panel('YOU WIN'), 1)]);
    const episode = await openLooseEpisode(async (folder) => ({ video: await stageRecording({ path }, folder) }));
    onTestFinished(episode.remove);
    const signal = AbortSignal.abort(new Error('Not wanted.'));
    await expect(gradeDraft({ ...episode, signal }, rules, screenshots)).rejects.toThrow('Not wanted.');
  });

  test('what it cannot edit is refused by its cause', async () => {
    await expect(editRubric(folderWith({ 'cup.json': '{"a":1}' }).file)).rejects.toThrow('cup.json');
    await expect(editRubric(folderWith({ 'cup.json.draft': '{' }).file)).rejects.toThrow('not a draft');
    const { file } = folderWith({ 'cup.json': JSON.stringify(rubricOf({ quest: QUEST })) });
    await expect(editRubric(file)).rejects.toThrow('no game that is graded from a recording');
    await expect(editRubric(file, { game: 'quest' })).rejects.toThrow('no screens to edit');
    const { call, post } = await serve(file, { game: 'cup' });
    expect(Object.keys((await call('open')).rubric.games)).toEqual(['quest', 'cup']);
    const upload = await post('recordings?name=notes.txt', 'notes', { 'content-type': 'application/octet-stream' });
    expect((await upload.json()).message).toMatch(/^Cannot import notes\.txt: /);
  });

  test('it answers only its own page, and gives no file but a picture beside the rubric', async () => {
    const { call, post } = await serve(folderWith({ 'notes.txt': 'private' }).file);
    expect((await post('/call/open', '{}')).status).toBe(404);
    expect((await post('call/open', '{}', { origin: 'http://localhost' })).status).toBe(403);
    expect((await post('call/save', '{"rubric":1}')).status).toBe(400);
    expect((await call('screenshot', { like: 'notes.txt' })).message).toContain('not a picture');
    expect((await call('screenshot', { like: '../a.png' })).message).toContain("must lie in the rubric's folder");
  });
});
