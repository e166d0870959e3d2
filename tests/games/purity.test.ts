import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { between } from '../../src/games/random.js';
import { randomFrom } from '../../src/games/seeding.js';

/** Anything whose result may differ between runs, machines or versions of Node. */
const UNSTEADY =
  /\bMath\.(?!(abs|min|max|sign|imul|clz32|floor|ceil|round|trunc)\b)\w+|\b(Date|performance|process|Intl|fetch|setTimeout|setInterval|random(Bytes|Int|UUID|Fill\w*)|getRandomValues|toLocale\w+|localeCompare)\b/g;
const FRACTIONAL = / \/=? | \*\*=? |\b\d+\.\d+|\b\de-\d|\bparseFloat\b/g;
const COMMENT_OR_STRING = /\/\*[\s\S]*?\*\/|\/\/.*|'[^'\n]*'/g;

const FILES = readdirSync('src/games', { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));

function finds(pattern: RegExp, source: string): string[] {
  return source.replace(COMMENT_OR_STRING, '').match(pattern) ?? [];
}

function offences(pattern: RegExp, files: string[]): string[] {
  return files.flatMap((file) =>
    finds(pattern, readFileSync(join('src/games', file), 'utf8')).map((found) => `${file}: ${found.trim()}`),
  );
}

test('no game uses the clock, the platform’s chance, its trigonometry or its locale', () => {
  expect(finds(UNSTEADY, 'Math.sin(Date.now()) + Math.random() + Math.abs(1)')).toHaveLength(3);
  expect(offences(UNSTEADY, FILES)).toEqual([]);
});

test('the arcade has no fraction, and divides in one place', () => {
  expect(finds(FRACTIONAL, 'a / b + 0.5 + 2 ** c // 1.5')).toHaveLength(3);
  const arcadeFiles = FILES.filter((file) => !file.startsWith('ggbench'));
  expect(offences(FRACTIONAL, arcadeFiles)).toEqual(['integer.ts: /']);
});

test('the generator is xoshiro128**', () => {
  const random = randomFrom('');
  random.splice(0, 4, 1, 2, 3, 4);
  const words = Array.from({ length: 4 }, () => between(random, 0, 0xffffffff));
  expect(words).toEqual([11520, 0, 5927040, 70819200]);
});
