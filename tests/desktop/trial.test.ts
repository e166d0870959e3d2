import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import sharp from 'sharp';
import { quote } from 'shell-quote';
import { describe, expect, test } from 'vitest';
import { record } from '../../src/record/record.js';
import { generateKey } from '../../src/sign/keys.js';
import { mcpAgent, SENDERS } from '../connections/support.js';
import { isRunning, jsonLines, newPath, played, sheetOf } from '../record/support.js';
import { BIN, ROOT, start, tempDir, tickproof, until } from '../support/cli.js';
import { KEY, readJson } from '../support/runs.js';
import { descendantsOf, GAME, recordOf, rubricOf, saveOf, standIn } from './support.js';

const rubric = await rubricOf({ dots: standIn({ cheatCodes: [{ sign: 'a level skip', text: 'idclev' }] }) });
const xdotool = (commands) => ({ via: 'x11', agent: `xdotool ${commands}` });
const actionsIn = (out) => jsonLines(join(out, 'dots/inputs.jsonl')).map(({ action }) => action);

describe.concurrent('a trial', () => {
  test('takes keys, clicks and a grabbed pointer through an X display, and lets the game save last', async () => {
    const commands =
      'key space mousemove 10 20 click 1 click 4 key g sleep 1 mousemove 30 30 mousemove_relative 5 5 key Tab';
    const { out, episode, sheet } = await played({ rubric, ...xdotool(commands) });
    expect(episode).toMatchObject({
      verdict: 'verified',
      score: 0.5,
      origin: 'live',
      checks: ['seal', 'chunks', 'saves'],
    });
    expect(sheet).toMatchObject({ pace: 'clock:60', latency: null, interval: null });
    const { heard, quit, networks, variables } = saveOf(out);
    // The game put the pointer at 100, 100 as it grabbed it, and gets the distance of each move from there.
    const moves = ['at 100 100', 'at 120 110', 'at 125 115'];
    expect(heard).toEqual(['key 20', 'at 10 20', 'button 1 10 20', 'button 4 10 20', 'key 67', ...moves, 'key ff09']);
    expect({ quit, networks }).toEqual({ quit: 'signal', networks: ['lo'] });
    expect(variables.filter((name) => /VITEST|^npm/.test(name))).toEqual([]);
    expect(actionsIn(out).slice(0, 4)).toEqual(['down SPACE', 'up SPACE', 'move 10 20', 'press 10 20']);
    expect(readdirSync(out).sort()).toEqual(['dots', 'run.json', 'run.seal.json']);
  });

  test('takes MCP calls, and a cheat code among them leads to review, where the audit shows it', async () => {
    const { agent, results } = mcpAgent([
      ['screenshot'],
      ['type', { text: ' IDclev12é' }],
      ['mouse_move_by', { dx: -9, dy: 3 }],
    ]);
    const { out, episode } = await played({ rubric, via: 'mcp', agent });
    expect(jsonLines(results).map(({ hasPicture }) => hasPicture)).toEqual([true, true, true]);
    expect(saveOf(out).heard.slice(-2)).toEqual(['key e9', 'at 151 123']);
    const { seconds } = jsonLines(join(out, 'dots/inputs.jsonl')).find(({ action }) => action === 'down V');
    expect(episode).toMatchObject({
      verdict: 'needs-review',
      score: null,
      problems: [{ code: 'cheat-sign', seconds }],
    });
    const { stdout } = await tickproof(['audit', out, 'dots', '--rubric', rubric]);
    expect(stdout).toContain('down V');
  });

  test('times the answers of a stdio agent, and drops keys that would work the server', async () => {
    const turns = [
      ['down Terminate_Server', 'down NoSuchKey', 'down 0x1000020', 'down SPACE'],
      ['up SPACE', 'down space'],
      ['jump'],
    ];
    const { out, episode, sheet } = await played({ rubric, agent: SENDERS.stdio(turns) });
    expect(actionsIn(out)).toEqual(['down SPACE', 'up SPACE', 'down SPACE']);
    expect(episode).toMatchObject({
      score: 1,
      ended: { how: 'protocol-error', cause: expect.stringContaining('jump') },
    });
    expect(sheet.latency.decisions).toBe(3);
  });

  test("ends at its budget, pays an idle agent nothing for the rubric's own steps, and discloses another version", async () => {
    const desktop = {
      home: { 'save.json': '{"points":0,"given":true}' },
      start: ['click 5 6', 'type a'],
      quit: ['close'],
      packages: { dpkg: '0.1', 'no-such-package': '1' },
    };
    const short = await rubricOf({ dots: standIn({ budgetSeconds: 2, desktop }) });
    const { out, episode, sheet } = await played({ rubric: short, agent: 'builtin:idle' });
    expect(episode).toMatchObject({ verdict: 'verified', score: 0, ended: { how: 'budget' }, wallSeconds: 2 });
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

  test('ends when the game quits, and stays open when the game is killed', async () => {
    const out = newPath();
    const agent =
      'if echo {task} | grep -q interrupted; then xdotool key q; else xdotool key space sleep 2 key k; fi; sleep 60';
    const options = { rubric, out, via: 'x11', agent, key: KEY };
    await expect(record(options)).rejects.toThrow('The game was killed by SIGKILL. The trial is left open');
    const { episode } = await played({ ...options, resume: true });
    expect(episode).toMatchObject({ score: 0.5, ended: { how: 'game-over', cause: 'The game exited with code 0.' } });
  });

  test.for([
    ['goes on from its sealed save where its home', 'l', { score: 1, ended: { how: 'agent-exited' } }],
    [
      'ends with what it had earned where its save',
      's',
      { score: 0.5, ended: { how: 'game-over', cause: expect.stringContaining('would not start again') } },
    ],
  ])('%s keeps the game from starting again', async ([, key, expected]) => {
    const agent = `if echo {task} | grep -q interrupted; then xdotool key space; else xdotool key space ${key}; exit 75; fi`;
    const options = { rubric, out: newPath(), via: 'x11', agent, key: KEY };
    await expect(record(options)).rejects.toThrow('left open');
    const { episode, sheet, out } = await played({ ...options, resume: true });
    expect(episode).toMatchObject({ verdict: 'verified', ...expected });
    expect(sheet.notes.join()).toContain('dots was resumed in a fresh home, with its last sealed save');
    expect(readJson(`${out}.output/dots.home-1/save.json`).points).toBe(1);
  });

  test('keeps its video and its save at Ctrl-C, and stays open while the game is missing', async () => {
    const [out, program] = [newPath(), newPath('game')];
    const install = () => writeFileSync(program, `#!/bin/sh\nexec ${quote([process.execPath, GAME])}`, { mode: 0o755 });
    install();
    const { desktop } = standIn();
    const read = [...desktop.read, dirname(process.execPath)];
    const own = await rubricOf({ dots: standIn({ launch: [program], desktop: { read } }) });
    const agent = 'echo {task} | grep -q interrupted || xdotool key space sleep 1 key a sleep 60';
    const args = ['record', '--rubric', own, '--out', out, '--via', 'x11', '--agent', agent];
    const { child, done } = start(process.execPath, [BIN, ...args]);
    await until(() => actionsIn(out).includes('up A'), 'the second key');
    child.kill('SIGINT');
    expect(await done).toMatchObject({ signal: 'SIGINT', stderr: expect.stringContaining('--resume') });

    rmSync(program);
    expect((await tickproof([...args, '--resume'])).stderr).toContain('There is no program');
    install();
    expect((await tickproof([...args, '--resume'])).code).toBe(0);
    const { video, saves, interruptions } = recordOf(out);
    expect(video.chunks[0].seconds).toBeGreaterThan(interruptions[0].seconds - 1);
    const beforeResume = saves.snapshots[saves.snapshots.findIndex(({ kind }) => kind === 'resume') - 1];
    expect(readJson(join(out, 'dots', beforeResume.files['save.json']))).toMatchObject({ quit: 'signal', starts: 1 });
    expect((await sheetOf(out, own)).episodes).toMatchObject([{ verdict: 'verified', score: 0.5 }]);
  });

  test('is not a silent 0 where the recorder is killed after the budget, as the game saves', async () => {
    const slow = await rubricOf({ dots: standIn({ budgetSeconds: 1, desktop: { quit: ['key space', 'wait 30'] } }) });
    const out = newPath();
    const args = ['record', '--rubric', slow, '--out', out, '--agent', 'builtin:idle'];
    const { child, done } = start(process.execPath, [BIN, ...args]);
    const save = join(out, '.tickproof-work/home.dots/save.json');
    await until(() => existsSync(save) && readJson(save).points === 1, 'the last save');
    child.kill('SIGKILL');
    await done;
    expect((await tickproof([...args, '--resume'])).code).toBe(0);
    const { episodes } = await sheetOf(out, slow);
    expect(episodes).toMatchObject([{ verdict: 'needs-review', problems: [{ code: 'progress-in-gap' }] }]);
  });

  test('is unscored where the game does not start, names its package, and is played by a resume', async () => {
    const program = newPath('game');
    const desktop = { packages: { 'no-such-package': '1' } };
    const missing = await rubricOf({ dots: standIn({ launch: [program], desktop }) });
    const options = { rubric: missing, out: newPath(), ...xdotool('key space') };
    const first = await played(options);
    expect(first.episode).toMatchObject({ verdict: 'unscored', score: null });
    expect(first.episode.problems[0].message).toMatch(/no program .*apt install no-such-package.*record --resume/);
    writeFileSync(program, '#!/bin/sh\necho No data files. >&2; exit 3', { mode: 0o755 });
    const second = await played({ ...options, resume: true });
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
    const screens = { won: { like: 'win.png', region: [0.15, 0.35, 0.7, 0.25], text: 'YOU WIN', result: 'win' } };
    const grading = { evidence: 'video', screens, ladder: [{ name: 'won', points: 100, screen: 'won' }] };
    const home = { 'win.bgr0': { base64: picture.toString('base64') } };
    await rubricOf({ dots: standIn({ desktop: { home } }, grading) }, file);

    writeFileSync(join(own, 'win.bgr0'), picture);
    writeFileSync(join(own, 'save.json'), '{"points":3}');
    const agent = `cd ${own}; xdotool sleep 2; ${quote([process.execPath, GAME])} & until [ -n "$(grep -s heard save.json)" ]; do sleep 0.1; done; sleep 2; scrot shown.png`;
    const [forged, honest] = await Promise.all([
      played({ rubric: file, via: 'x11', agent }),
      played({
        rubric: file,
        via: 'x11',
        agent: `xdotool sleep 2 key space space space sleep 2; scrot ${own}/won.png`,
      }),
    ]);
    const middle = (path) =>
      sharp(path).extract({ left: 0, top: 80, width: 320, height: 80 }).removeAlpha().raw().toBuffer();
    const win = await middle(join(dirname(file), 'win.png'));
    for (const name of ['shown.png', 'won.png']) expect((await middle(join(own, name))).equals(win)).toBe(true);
    expect(forged.episode).toMatchObject({ verdict: 'verified', score: 0 });
    expect(honest.episode).toMatchObject({ verdict: 'verified', score: 1 });
  });

  test('keeps a witnessed agent from the game, and the game from the key, the run and the list of other programs', async () => {
    const cwd = tempDir();
    const [key, out] = [join(cwd, 'keys/op.pem'), join(cwd, 'run')];
    mkdirSync(dirname(key));
    generateKey(key);
    writeFileSync(join(cwd, 'level.txt'), '');
    const programs = readdirSync('/usr/share/applications').map((name) => `/usr/share/applications/${name}`);
    const launch = [process.execPath, GAME, key, out, join(cwd, 'level.txt'), programs[0]];
    const open = await rubricOf({ dots: standIn({ launch, desktop: { read: [cwd, ROOT] } }) });
    const look = `ls /tmp/.X11-unix; ls -d run/.tickproof-work/*; find /tmp -name Xauthority; cat /proc/[0-9]*/comm`;
    const args = ['--rubric', open, '--via', 'x11', '--witnessed', '--key', key, '--out', out];
    const { code, stderr } = await tickproof(['record', ...args, '--agent', `${look}; xdotool key space`], { cwd });
    expect(code, stderr).toBe(0);
    expect(stderr).not.toContain('Warning');
    const seen = readFileSync(`${out}.output/dots.log`, 'utf8');
    expect([seen.match(/^X\d+$/gm).length, seen.match(/Xauthority$/gm).length]).toEqual([1, 1]);
    expect(seen).toMatch(/^sh$/m);
    expect(seen).not.toMatch(/^(node|Xvfb|ffmpeg|run\/.*home.*)$/m);
    expect(saveOf(out)).toMatchObject({ points: 1, sees: [join(cwd, 'level.txt')] });
  });

  test('leaves nothing running after kill -9, and a resume has only the unused time', async () => {
    const [out, short] = [newPath(), await rubricOf({ dots: standIn({ budgetSeconds: 9 }) })];
    const args = [
      'record',
      '--rubric',
      short,
      '--out',
      out,
      '--via',
      'x11',
      '--agent',
      'xdotool key space sleep 1.5 keydown a sleep 3 keyup a sleep 60',
    ];
    const { child, done } = start(process.execPath, [BIN, ...args]);
    await until(() => actionsIn(out).includes('up A'), 'the second key');
    const family = descendantsOf(child.pid);
    child.kill('SIGKILL');
    await done;
    for (const name of ['Xvfb', 'game.cjs', 'x11grab'])
      expect(family.map(({ command }) => command).join()).toContain(name);
    await until(() => !family.some(({ pid }) => isRunning(pid)), 'its children to go');

    const lastInput = jsonLines(join(out, 'dots/inputs.jsonl')).at(-1).seconds;
    expect((await tickproof([...args, '--resume'])).code).toBe(0);
    const [episode] = (await sheetOf(out, short)).episodes;
    expect(episode).toMatchObject({ verdict: 'verified', score: 1, ended: { how: 'budget' }, wallSeconds: 9 });
    const [{ seconds }] = episode.interruptions;
    expect(seconds).toBeGreaterThanOrEqual(lastInput);
    const recorded = recordOf(out).video.chunks.reduce((sum, chunk) => sum + chunk.seconds, 0);
    expect(recorded).toBeLessThan(9 - seconds + 0.25);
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
