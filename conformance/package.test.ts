import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { ROOT, start, tempDir } from '../tests/support/cli.js';
import { filesIn, readJson } from '../tests/support/runs.js';

const clone = join(tempDir(), 'tick proof');
const FROZEN = join(ROOT, 'fixtures/format-1');

async function run(cwd, program, ...args) {
  const { code, stdout, stderr } = await start(program, args, {
    cwd,
    env: {
      npm_config_audit: 'false',
      npm_config_fund: 'false',
      npm_config_update_notifier: 'false',
      npm_config_prefer_offline: 'true',
    },
  }).done;
  expect(code, `${program} ${args.join(' ')}\n${stdout}\n${stderr}`).toBe(0);
  return stdout;
}

/** A repository of the working tree as it is, with nothing that git ignores. */
beforeAll(async () => {
  const files = (await run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'))
    .split('\0')
    .filter(Boolean);
  for (const file of files) {
    mkdirSync(join(clone, file, '..'), { recursive: true });
    copyFileSync(join(ROOT, file), join(clone, file));
  }
  await run(clone, 'git', 'init', '-q');
  await run(clone, 'git', 'add', '.');
  await run(clone, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.org', 'commit', '-qm', 'All');
});

test("on a clean checkout, the README's first command replays and scores the fixture, and leaves git clean", async () => {
  const fromFinder = ['src/games/catalog/.DS_Store', 'src/verify/._episode.worker.ts', 'schemas/._run.schema.json'];
  for (const file of fromFinder) writeFileSync(join(clone, file), '\0\x05\x16\x07');
  expect(await run(clone, 'scripts/demo')).toContain('Score: 9 out of 12');
  expect(await run(clone, 'git', 'status', '--porcelain')).toBe('');
});

const gitUrl = `git+file://${clone}`;
let tarball: Promise<string> | undefined;

/** The demo has built the clone. An install from a git URL checks the build that packing would do again. */
function packed() {
  tarball ??= run(clone, 'scripts/setup')
    .then(() => run(clone, 'npm', 'pack', '--silent', '--ignore-scripts', '--pack-destination', dirname(clone)))
    .then((name) => join(dirname(clone), name.trim().split('\n').at(-1)));
  return tarball;
}

const expectVerifies = async (folder, program) =>
  expect(await run(folder, program, join(ROOT, 'fixtures/runs/clock60'))).toContain('Score: 9 out of 12');

function newProject() {
  const project = tempDir();
  writeFileSync(join(project, 'package.json'), '{"private": true, "type": "module"}');
  return project;
}

test('installed from a fresh clone, globally and then locally, it verifies a run', async () => {
  const [prefix, project, fresh] = [tempDir(), newProject(), join(tempDir(), 'tickproof')];
  await run(prefix, 'git', 'clone', '-q', clone, fresh);
  await run(prefix, 'npm', 'install', '--global', '--prefix', prefix, fresh);
  await expectVerifies(prefix, 'bin/verify');
  await run(project, 'npm', 'install', fresh);
  await expectVerifies(project, 'node_modules/.bin/verify');
});

test.each([
  ['a package', async () => [await packed()]],
  // Without this flag, npm links the global install to a temporary clone, which it then deletes.
  ['a git URL', async () => ['--install-links', gitUrl]],
])('installed globally from %s, it verifies a run', async (_, source) => {
  const prefix = tempDir();
  await run(prefix, 'npm', 'install', '--global', '--prefix', prefix, ...(await source()));
  await expectVerifies(prefix, 'bin/verify');
});

// The second install finds its dependencies in place.
const project = newProject();

describe.each([
  ['a package', packed],
  ['a git URL', async () => gitUrl],
])('installed from %s', (_, source) => {
  beforeAll(async () => {
    rmSync(join(project, 'node_modules/tickproof'), { recursive: true, force: true });
    await run(project, 'npm', 'install', await source());
  });

  test('the package holds what it needs and little else', () => {
    const tops = new Set(filesIn(join(project, 'node_modules/tickproof')).map((file) => file.split('/')[0]));
    tops.delete('node_modules');
    expect([...tops].sort()).toEqual([
      'CHANGELOG.md',
      'LICENSE',
      'README.md',
      'adapters',
      'bin',
      'dist',
      'package.json',
      'rubrics',
      'schemas',
    ]);
  });

  test('verify grades a replay, a video and a save, and audit writes its page', async () => {
    const verify = async (...args) => JSON.parse(await run(project, 'node_modules/.bin/verify', ...args, '--json'));
    expect((await verify(join(ROOT, 'fixtures/runs/clock60'))).score).toBe(9);
    const { episodes } = await verify(
      join(FROZEN, 'captured.zip'),
      '--rubric',
      join(FROZEN, 'trial.json'),
      '--reviews',
      join(FROZEN, 'reviews'),
    );
    expect(episodes.map(({ id, score }) => [id, score])).toEqual(
      readJson(join(FROZEN, 'sheets/captured/sheet.json')).episodes.map(({ id, score }) => [id, score]),
    );
    await run(
      project,
      'node_modules/.bin/tickproof',
      'audit',
      join(ROOT, 'fixtures/runs/clock60'),
      'lamps-0',
      '--html',
      'audit.html',
    );
  });

  test("the manual's TypeScript program compiles against its types, and runs", async () => {
    const [, program] = /```ts\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/reference/library.md'), 'utf8'));
    const misuse = '// @ts-expect-error A score may be null.\nconst score: number = sheet.score;\n';
    writeFileSync(join(project, 'main.ts'), program + misuse);
    await run(
      project,
      join(ROOT, 'node_modules/.bin/tsc'),
      '--strict',
      '--module',
      'nodenext',
      '--target',
      'es2023',
      '--types',
      'node',
      'main.ts',
    );
    expect(await run(tempDir(), process.execPath, join(project, 'main.js'))).toContain('Score: 12 out of 12');
  });
});
