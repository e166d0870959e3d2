import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as library from '../../src/index.js';
import { describeBytes, LIMITS } from '../../src/model/limits.js';
import { MEANINGS, verdictOf } from '../../src/model/problems.js';
import { ROOT, start, tempDir } from '../support/cli.js';
import { filesIn } from '../support/runs.js';

const read = (page) => readFileSync(join(ROOT, page), 'utf8');
const pages = [
  'README.md',
  ...filesIn(join(ROOT, 'docs'))
    .filter((file) => file.endsWith('.md'))
    .map((file) => `docs/${file}`),
];
const rowsIn = (text) =>
  text.split('\n').map((line) =>
    line
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
const rowsOf = (page) => rowsIn(read(page));

// The README's two set-up commands need a clone of their own: the conformance suite runs one, and the other is running now.
const SET_UP = /^scripts\/(demo|test)\n$/;
const scriptOf = (page) =>
  [...read(page).matchAll(/^```sh\n(.*?)^```/gms)]
    .map(([, block]) => block)
    .filter((block) => !SET_UP.test(block))
    .join('')
    .replace(/^(.*?) +# exits (\d)$/gm, 'code=0; $1 || code=$$?; test $$code = $2');

describe('the manual', () => {
  test.concurrent.for(pages.filter(scriptOf))('the commands of %s work as shown', async (page) => {
    const cwd = tempDir();
    for (const name of ['bin', 'adapters', 'examples', 'fixtures', 'node_modules', 'rubrics'])
      symlinkSync(join(ROOT, name), join(cwd, name));
    const env = { PATH: `${join(ROOT, 'bin')}:${process.env.PATH}`, XDG_CONFIG_HOME: join(cwd, 'config') };
    const { code, stderr } = await start('bash', ['-exc', scriptOf(page)], { cwd, env }).done;
    expect(code, stderr).toBe(0);
  });

  test('every link leads to a file and a heading, and the README links every page', () => {
    const anchorsOf = (page) =>
      [...read(page).matchAll(/^#+ (.*)/gm)].map(([, text]) =>
        text
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
    const links = pages.flatMap((page) =>
      [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
        page,
        target: path ? join(dirname(page), path) : page,
        anchor,
      })),
    );
    expect(
      links.filter(
        ({ target, anchor }) => !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor)),
      ),
    ).toEqual([]);
    const linked = links.filter(({ page }) => page === 'README.md').map(({ target }) => target);
    expect(pages.filter((page) => !linked.includes(page))).toEqual(['README.md']);
  });

  test('every source file that it names is there', () => {
    const named = pages.flatMap((page) =>
      [...read(page).matchAll(/`((?:src|tests)\/[\w/.-]+)`/g)].map(([, path]) => path),
    );
    expect(named).toContain('src/formats/table.ts');
    expect(named.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
  });

  test('its tables of limits and of problem codes are those of the code', () => {
    const shown = (name, value) =>
      name.endsWith('Bytes')
        ? describeBytes(value)
        : value.toLocaleString('en-US') + (name.endsWith('Seconds') ? ' s' : '');
    const limits = rowsOf('docs/reference/limits.md').filter(([name]) => name?.startsWith('`'));
    expect(limits.map((row) => row.slice(0, 2))).toEqual(
      Object.entries(LIMITS).map(([name, value]) => [`\`${name}\``, shown(name, value)]),
    );
    const codes = Object.entries(MEANINGS).map(([code, meaning]) => [`\`${code}\``, verdictOf([{ code }]), meaning]);
    expect(rowsOf('docs/reference/verdicts.md')).toEqual(expect.arrayContaining(codes));
  });

  test('the library has every function that its page lists', () => {
    const [functions] = /^## Functions$.*?^## /ms.exec(read('docs/reference/library.md'));
    const names = rowsIn(functions).flatMap(([cell = '']) => [...cell.matchAll(/`(\w+)/g)].map(([, name]) => name));
    expect(names).toContain('verify');
    expect(names.filter((name) => !(name in library))).toEqual([]);
  });
});
