import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { dirname, join } from 'node:path';
import sharp from 'sharp';
import { quote } from 'shell-quote';
import { describe, expect, test } from 'vitest';
import { record } from '../../src/record/record.js';
import { loadRubric } from '../../src/rubric/find.js';
import { generateKey } from '../../src/sign/keys.js';
import { mcpAgent, SENDERS } from '../connections/support.js';
import {
  allAtOnce,
  isRunning,
  jsonLines,
  newPath,
  played,
  playedHere,
  sheetOf,
  startRecord,
} from '../record/support.js';
import { ROOT, tempDir, tickproof, until } from '../support/cli.js';
import { KEY, readJson } from '../support/runs.js';
import { descendantsOf, GAME, onAnotherDisk, recordOf, rubricOf, saveOf, standIn } from './support.js';

allAtOnce();
const rubric = await rubricOf({ dots: standIn({ cheatCodes: [{ sign: 'a level skip', text: 'idclev' }] }) });
const xdotool = (commands) => ({ via: 'x11', agent: `xdotool ${commands}` });
const actionsIn = (out) => jsonLines(join(out, 'dots/inputs.jsonl')).map(({ action }) => action);
const tap = (...keys) => keys.flatMap((key) => [`down ${key}`, `up ${key}`]);

describe.concurrent('a trial', () => {
  test('takes the keys, clicks and grabbed pointer of a witnessed agent, and keeps it and the game apart', async () => {
    const cwd = tempDir();
    const [key, out] = [join(cwd, 'keys/op.pem'), join(cwd, 'run')];
    mkdirSync(dirname(key));
    generateKey(key);
    writeFileSync(join(cwd, 'level.txt'), '');
    const programs = readdirSync('/usr/share/applications').map((name) => `/usr/share/applications/${name}`);
    const launch = [process.execPath, GAME, key, out, join(cwd, 'level.txt'), programs[0]];
    const open = await rubricOf({ dots: standIn({ launch, desktop: { read: [cwd, ROOT] } }) });
    const look = `ls /tmp/.X11-unix; ls -d run/.tickproof-work/*; find /tmp -name Xauthority; cat /proc/[0-9]*/comm`;
    const inputs =
      'key space mousemove 10 20 click 1 click 4 key g sleep 1 mousemove 30 30 mousemove_relative 5 5 key Tab';
    const options = { rubric: open, via: 'x11', key, out, agent: `${look}; xdotool ${inputs}` };
    const { code, stderr } = await startRecord(options, ['--witnessed'], { cwd }).done;
    expect(code, stderr).toBe(0);
    expect(stderr).not.toContain('Warning');
    const sheet = await sheetOf(out, open);
    const episode = { verdict: 'verified', score: 0.5, origin: 'live', checks: ['seal', 'chunks', 'saves'] };
    expect(sheet).toMatchObject({ pace: 'clock:60', latency: null, interval: null, episodes: [episode] });
    expect(actionsIn(out).slice(0, 4)).toEqual([...tap('SPACE'), 'move 10 20', 'press 10 20']);
    expect(readdirSync(out).sort()).toEqual(['dots', 'run.json', 'run.seal.json']);

    const { heard, quit, networks, variables, sees } = saveOf(out);
    // The game put the pointer at 100, 100 as it grabbed it, and gets the distance of each move from there.
    const moves = ['at 100 100', 'at 120 110', 'at 125 115'];
    expect(heard).toEqual(['key 20', 'at 10 20', 'button 1 10 20', 'button 4 10 20', 'key 67', ...moves, 'key ff09']);
    expect({ quit, networks, sees }).toEqual({ quit: 'signal', networks: ['lo'], sees: [join(cwd, 'level.txt')] });
    expect(variables.filter((name) => /VITEST|^npm/.test(name))).toEqual([]);

    const seen = readFileSync(`${out}.output/dots.log`, 'utf8');
    expect([seen.match(/^X\d+$/gm).length, seen.match(/Xauthority$/gm).length]).toEqual([1, 1]);
    expect(seen).toMatch(/^sh$/m);
    expect(seen).not.toMatch(/^(node|Xvfb|ffmpeg|run\/.*home.*)$/m);
  });

  test('takes MCP calls until the game quits, and a cheat code among them leads to review and is audited', async () => {
    const { agent, results } = mcpAgent([
      ['screenshot'],
      ['type', { text: ' IDclev12é' }],
      ['mouse_move_by', { dx: -9, dy: 3 }],
      ['key', { text: 'q' }],
      ['wait', { duration: 50 }],
    ]);
    const { out, episode } = await playedHere({ rubric, via: 'mcp', agent });
    expect(jsonLines(results).slice(0, 3)).toMatchObject(Array(3).fill({ hasPicture: true }));
    expect(saveOf(out).heard.slice(-3)).toEqual(['key e9', 'at 151 123', 'key 71']);
    const { seconds } = jsonLines(join(out, 'dots/inputs.jsonl')).find(({ action }) => action === 'down V');
    expect(episode).toMatchObject({
      verdict: 'needs-review',
      score: null,
      problems: [{ code: 'cheat-sign', seconds }],
      ladder: [{ status: 'earned' }, { status: 'missing' }],
      ended: { how: 'game-over', cause: 'The game exited with code 0.' },
    });
    const { stdout } = await tickproof(['audit', out, 'dots', '--rubric', rubric]);
    expect(stdout).toContain('down V');
  });

  test("times a stdio agent, drops keys that would work the server, and Freedoom's steps end a game that hangs", async () => {
    const turns = [
      ['down Terminate_Server', 'down NoSuchKey', 'down 0x1000020', 'down SPACE'],
      ['up SPACE', 'down space'],
      ['jump'],
    ];
    const steps = loadRubric('desktop-6').rubric.games.freedoom.desktop.quit;
    const quit = steps.map((step) => step.replace(/^wait .*/, 'wait 1.5'));
    // The shell outlives the game, and says which signal ended it. Nothing could say so of the kill after 20 s.
    const launch = ['/bin/sh', '-c', `trap : TERM HUP; "$@"; echo $? >status`, 'sh', process.execPath, GAME];
    const { desktop, files } = standIn();
    const hanging = await rubricOf({
      dots: standIn({
        launch,
        files: { ...files, status: { format: 'json', globs: ['status'] } },
        cheats: [{ sign: 'It was killed', when: { file: 'status', path: '$', equals: 137 } }],
        desktop: { read: [...desktop.read, process.execPath], home: { 'save.json': '{"hangs":true}' }, quit },
      }),
    });
    const { out, episode, sheet } = await playedHere({ rubric: hanging, agent: SENDERS.stdio(turns) });
    expect(actionsIn(out)).toEqual([...tap('SPACE'), 'down SPACE']);
    expect(episode).toMatchObject({
      score: 1,
      ended: { how: 'protocol-error', cause: expect.stringContaining('jump') },
    });
    expect(sheet.latency.decisions).toBe(3);
    expect([saveOf(out).quit, saveOf(out, 'dots', 'status')]).toEqual(['hung', 128 + constants.signals.SIGHUP]);
  });

  test("ends at its budget, pays an idle agent nothing for the rubric's own steps, and discloses another version", async () => {
    const desktop = {
      home: { 'save.json': '{"points":0,"given":true}' },
      start: ['click 5 6', 'type a'],
      quit: ['close'],
      packages: { dpkg: '0.1', 'no-such-package': '1' },
    };
    const short = await rubricOf({ dots: standIn({ budgetSeconds: 1, desktop }) });
    const { out, episode, sheet } = await playedHere({ rubric: short, agent: 'builtin:idle' });
    expect(episode).toMatchObject({ verdict: 'verified', score: 0, ended: { how: 'budget' }, wallSeconds: 1 });
    expect(saveOf(out)).toMatchObject({
      given: true,
      quit: 'close',
      heard: ['at 5 6', 'button 1 5 6', 'key 61', 'at 160 120'],
    });
    expect(actionsIn(out)).toEqual([]);
    expect(sheet.notes.join('\n')).toMatch(
      /version 1\.\S+ of dpkg, .* made for 0\.1\.\n.*unknown version of no-such-package/,
    );
    // Under a rubric that starts the game otherwise, it is not that rubric's trial.
    expect(await sheetOf(out, rubric)).toMatchObject({ score: null, problems: [{ code: 'rules-differ' }] });
  });

  test('goes on from its sealed save where its home keeps the game from starting again', async ({ onTestFinished }) => {
    const out = newPath();
    // As where the run's folder is a mount point.
    symlinkSync(onAnotherDisk(out, onTestFinished), `${out}.output`);
    const agent = `if echo {task} | grep -q interrupted; then xdotool key space q; else xdotool key space l; exit 75; fi; sleep 60`;
    const options = { rubric, out, via: 'x11', agent };
    await expect(playedHere(options)).rejects.toThrow('left open');
    const { episode, sheet } = await playedHere({ ...options, resume: true });
    expect(episode).toMatchObject({ verdict: 'verified', score: 1, ended: { cause: 'The game exited with code 0.' } });
    expect(sheet.notes.join()).toContain('dots was resumed in a fresh home, with its last sealed save');
    expect(readJson(`${out}.output/dots.home-1/save.json`).points).toBe(1);
  });

  test('stays open when the game is killed, and ends with what it had earned where its save is spoilt', async () => {
    const turns = [tap('SPACE', 'S', 'K')];
    const options = { rubric, out: newPath(), agent: () => turns.shift() ?? new Promise(() => {}) };
    await expect(playedHere(options)).rejects.toThrow('The game was killed by SIGKILL. The trial is left open');
    const { episode, out } = await playedHere({ ...options, resume: true });
    const ended = { how: 'game-over', cause: expect.stringContaining('would not start again') };
    expect(episode).toMatchObject({ verdict: 'verified', score: 0.5, ended });
    expect(readJson(`${out}.output/dots.home-1/save.json`).points).toBe(1);
  });

  test('keeps its video and its save at Ctrl-C, and stays open while the game is missing', async () => {
    const program = newPath('game');
    const install = () => writeFileSync(program, `#!/bin/sh\nexec ${quote([process.execPath, GAME])}`, { mode: 0o755 });
    install();
    const { desktop } = standIn();
    const read = [...desktop.read, dirname(process.execPath)];
    const own = await rubricOf({ dots: standIn({ launch: [program], desktop: { read } }) });
    const keys = `if echo {task} | grep -q interrupted; then echo q; else echo space sleep 1 key a; fi`;
    const { child, done, out, again } = startRecord({ rubric: own, ...xdotool(`key $(${keys}) sleep 60`) });
    await until(() => actionsIn(out).includes('up A'), 'the second key');
    child.kill('SIGINT');
    expect(await done).toMatchObject({ signal: 'SIGINT', stderr: expect.stringContaining('--resume') });

    rmSync(program);
    const { episodes } = await record({ ...again, key: KEY });
    expect(episodes).toMatchObject([{ ended: { cause: expect.stringContaining('There is no program') } }]);
    install();
    expect((await playedHere(again)).episode).toMatchObject({ verdict: 'verified', score: 0.5 });
    const { video, saves, interruptions } = recordOf(out);
    expect(video.chunks[0].seconds).toBeGreaterThan(interruptions[0].seconds - 1);
    const beforeResume = saves.snapshots[saves.snapshots.findIndex(({ kind }) => kind === 'resume') - 1];
    expect(readJson(join(out, 'dots', beforeResume.files['save.json']))).toMatchObject({ quit: 'signal', starts: 1 });
  });

  test('is not a silent 0 where the recorder is killed after the budget, as the game saves', async () => {
    const slow = await rubricOf({ dots: standIn({ budgetSeconds: 1, desktop: { quit: ['key space', 'wait 30'] } }) });
    const { child, done, out, again } = startRecord({ rubric: slow, agent: 'builtin:idle' });
    const save = join(out, '.tickproof-work/home.dots/save.json');
    await until(() => existsSync(save) && readJson(save).points === 1, 'the last save');
    child.kill('SIGKILL');
    await done;
    const { episode } = await playedHere(again);
    expect(episode).toMatchObject({ verdict: 'needs-review', problems: [{ code: 'progress-in-gap' }] });
  });

  test('is unscored where the game does not start, names its package, and is played by a resume', async () => {
    const program = newPath('game');
    const desktop = { packages: { 'no-such-package': '1' } };
    const missing = await rubricOf({ dots: standIn({ launch: [program], desktop }) });
    const options = { rubric: missing, out: newPath(), ...xdotool('key space') };
    const first = await playedHere(options);
    expect(first.episode).toMatchObject({ verdict: 'unscored', score: null });
    expect(first.episode.problems[0].message).toMatch(/no program .*apt install no-such-package.*record --resume/);
    writeFileSync(program, '#!/bin/sh\necho No data files. >&2; exit 3', { mode: 0o755 });
    const second = await playedHere({ ...options, resume: true });
    expect(second.episode.problems[0].message).toContain('exited with code 3 as it started, and said "No data files."');
    expect(second.episode.attempts).toHaveLength(1);
  });

  test("a win screen counts on the game's display, and not on the agent's own", async () => {
    const words =
      '<text x="160" y="130" font-family="DejaVu Sans" font-size="40" text-anchor="middle" fill="#fff">YOU WIN</text>';
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="320" height="240"><rect width="320" height="240" fill="#444"/>${words}</svg>`;
    const [file, own] = [newPath('rubric.json'), tempDir()];
    await sharp(Buffer.from(svg)).toFile(join(dirname(file), 'win.png'));
    const picture = await sharp(Buffer.from(svg)).ensureAlpha().raw().toBuffer();
    const screens = { won: { like: 'win.png', region: [0.15, 0.35, 0.7, 0.25], result: 'win' } };
    const grading = { evidence: 'video', screens, ladder: [{ name: 'won', points: 100, screen: 'won' }] };
    const home = { 'win.bgr0': { base64: picture.toString('base64') } };
    await rubricOf({ dots: standIn({ desktop: { home } }, grading) }, file);

    writeFileSync(join(own, 'win.bgr0'), picture);
    writeFileSync(join(own, 'save.json'), '{"points":3}');
    // Each agent stays until its own display has shown the picture, which it tells by the end of a screenshot.
    const rgb = await sharp(Buffer.from(svg)).removeAlpha().raw().toBuffer();
    writeFileSync(join(own, 'win.rgb'), rgb);
    const untilShown = (shot) =>
      `until scrot -o ${shot} && tail -c ${rgb.length} ${shot} | cmp -s - ${own}/win.rgb; do sleep 0.3; done; sleep 1`;
    const [forged, honest] = await Promise.all(
      [`cd ${own}; ${quote([process.execPath, GAME])} &`, 'xdotool sleep 1 key space space space;'].map((show) =>
        playedHere({ rubric: file, via: 'x11', agent: `${show} ${untilShown(newPath('shot.ppm'))}` }),
      ),
    );
    const left = { how: 'agent-exited' };
    expect(forged.episode).toMatchObject({ verdict: 'verified', score: 0, ended: left });
    expect(honest.episode).toMatchObject({ verdict: 'verified', score: 1, ended: left });
  });

  test('leaves nothing running after kill -9, and a resume has only the unused time', async () => {
    const short = await rubricOf({ dots: standIn({ budgetSeconds: 6 }) });
    const { child, done, out, again } = startRecord({
      rubric: short,
      ...xdotool('keydown a key space sleep 1.5 keyup a sleep 60'),
    });
    const sealed = () => JSON.parse(atob(readJson(join(out, 'dots/episode.seal.json')).payload)).predicate.state;
    await until(() => actionsIn(out).includes('up A') && sealed().saves.snapshots.length > 1, 'the point to be sealed');
    const family = descendantsOf(child.pid);
    child.kill('SIGKILL');
    await done;
    for (const name of ['Xvfb', 'game.cjs', 'x11grab'])
      expect(family.map(({ command }) => command).join()).toContain(name);
    await until(() => !family.some(({ pid }) => isRunning(pid)), 'its children to go');

    const lastInput = jsonLines(join(out, 'dots/inputs.jsonl')).at(-1).seconds;
    const { episode } = await played(again);
    expect(episode).toMatchObject({ verdict: 'verified', score: 1, ended: { how: 'budget' }, wallSeconds: 6 });
    const [{ seconds }] = episode.interruptions;
    expect(seconds).toBeGreaterThanOrEqual(lastInput);
    const recorded = recordOf(out).video.chunks.reduce((sum, chunk) => sum + chunk.seconds, 0);
    expect(recorded).toBeLessThan(6 - seconds + 0.25);
    expect(saveOf(out)).toMatchObject({ starts: 2, points: 2 });
    expect(existsSync(join(out, '.tickproof-work'))).toBe(false);
  });
});

test.for([
  [{ pace: 'ticks:3' }, 'cannot wait for turns'],
  [{ seeds: [1] }, 'have no seeds'],
  [{ trials: [2] }, 'has a trial 2'],
  [{ agent: 'builtin:solver' }, 'is a desktop game'],
])('%o is refused before the run has a file', async ([options, cause]) => {
  const out = newPath();
  await expect(record({ rubric, out, key: KEY, agent: 'true', ...options })).rejects.toThrow(cause);
  expect(existsSync(out)).toBe(false);
});

test.for([
  [{ desktop: { home: { '../.profile': '' } } }, 'within the home folder'],
  [{ desktop: { saveFolder: '/etc' } }, 'within the home folder'],
  [{ desktop: { home: { a: '', 'a/b': '' } } }, 'inside a file'],
  [{ desktop: { quit: ['signal KILL'] } }, 'has the step'],
  [{ launch: ['./game'] }, 'absolute path'],
  [{ brief: undefined }, 'needs a brief'],
])('a rubric with %o is not frozen', async ([rules, cause]) => {
  await expect(rubricOf({ dots: standIn(rules) })).rejects.toThrow(cause);
});
