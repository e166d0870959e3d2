import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { digestOf } from '../src/model/digest.js';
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
      npm_config_engine_strict: 'true',
    },
  }).done;
  expect(code, `${program} ${args.join(' ')}\n${stdout}\n${stderr}`).toBe(0);
  return stdout;
}

/** Each install from the repository would unpack these, and no build may need them. */
const FOR_TESTS_ONLY = [
  ...['vitest', '@biomejs/biome', 'playwright-core', 'puppeteer-core', 'axe-core', 'fast-check', 'prismarine-nbt'],
  ...['openai', '@anthropic-ai/sdk', '@google/genai', '@modelcontextprotocol/client', '@modelcontextprotocol/sdk'],
];

/** A repository of the working tree as it is, with nothing that git ignores, and without those packages. */
beforeAll(async () => {
  const files = (await run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'))
    .split('\0')
    .filter(Boolean);
  for (const file of files) {
    mkdirSync(join(clone, file, '..'), { recursive: true });
    copyFileSync(join(ROOT, file), join(clone, file));
  }
  await run(clone, 'npm', 'uninstall', '--package-lock-only', '--ignore-scripts', ...FOR_TESTS_ONLY);
  await run(clone, 'git', 'init', '-q');
  await run(clone, 'git', 'add', '.');
  await run(clone, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.org', 'commit', '-qm', 'All');
});

const expectVerifies = async (folder, program) =>
  expect(await run(folder, program, join(ROOT, 'fixtures/runs/clock60'))).toContain('Score: 9 out of 12');

function newProject() {
  const project = tempDir();
  writeFileSync(join(project, 'package.json'), '{"private": true, "type": "module"}');
  return project;
}

/** Does the work the first time that it is asked for, so that each test can also run alone. */
function once<Result>(work: () => Promise<Result>) {
  let result: Promise<Result> | undefined;
  return () => (result ??= work());
}

/** The first install from the clone, which has to fetch what the build needs, and build. */
const installedFromClone = once(async () => {
  const fromFinder = ['src/games/catalog/.DS_Store', 'src/verify/._episode.worker.ts', 'schemas/._run.schema.json'];
  for (const file of fromFinder) writeFileSync(join(clone, file), '\0\x05\x16\x07');
  const prefix = tempDir();
  await run(prefix, 'npm', 'install', '--global', '--prefix', prefix, clone);
  return prefix;
});

test('installed from a fresh clone, globally and then locally, it verifies a run', async () => {
  await expectVerifies(await installedFromClone(), 'bin/verify');
  const project = newProject();
  await run(project, 'npm', 'install', clone);
  await expectVerifies(project, 'node_modules/.bin/verify');
});

// Its setting up of a checkout that has nothing is the first step of every run of the tests.
test("the README's first command replays and scores the fixture, and leaves git clean", async () => {
  await installedFromClone();
  expect(await run(clone, 'scripts/demo')).toContain('Score: 9 out of 12');
  expect(await run(clone, 'git', 'status', '--porcelain')).toBe('');
});

/** An install from a git URL checks the build that packing would do again. */
const packed = once(async () => {
  await installedFromClone();
  const name = await run(clone, 'npm', 'pack', '--silent', '--ignore-scripts', '--pack-destination', dirname(clone));
  return join(dirname(clone), name.trim().split('\n').at(-1));
});

const gitUrl = `git+file://${clone}`;
// In each of these, the second install finds its dependencies in place.
const [prefix, project] = [tempDir(), newProject()];

test.each([
  ['a package', async () => [await packed()]],
  // Without this flag, npm links the global install to a temporary clone, which it then deletes.
  ['a git URL', async () => ['--install-links', gitUrl]],
])('installed globally from %s, it verifies a run', async (_, source) => {
  rmSync(join(prefix, 'lib/node_modules/tickproof/dist'), { recursive: true, force: true });
  await run(prefix, 'npm', 'install', '--global', '--prefix', prefix, ...(await source()));
  await expectVerifies(prefix, 'bin/verify');
});

const installed = join(project, 'node_modules/tickproof');

/** Installs it, and gives the digest of each file. What V8 compiled is never the same twice, so that is only listed. */
async function installLocally(source) {
  rmSync(installed, { recursive: true, force: true });
  await run(project, 'npm', 'install', source);
  const own = filesIn(installed).filter((file) => !file.startsWith('node_modules/'));
  return new Map(own.map((file) => [file, file.endsWith('.code') || digestOf(readFileSync(join(installed, file)))]));
}

describe('installed locally from a package', () => {
  let files: Awaited<ReturnType<typeof installLocally>>;
  beforeAll(async () => {
    files = await installLocally(await packed());
  });

  test('it holds what it needs and little else', () => {
    expect([...files.keys()]).toContain('dist/program.cjs.code');
    const tops = new Set([...files.keys()].map((file) => file.split('/')[0]));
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

  test('a git URL gives the same files, which verify a run', async () => {
    expect(await installLocally(gitUrl)).toEqual(files);
    await expectVerifies(project, 'node_modules/.bin/verify');
  });
});
