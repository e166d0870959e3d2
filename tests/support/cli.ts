import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = join(ROOT, 'bin/tickproof');

const base = mkdtempSync(join(tmpdir(), 'tickproof-test-'));
afterAll(() => rmSync(base, { recursive: true, force: true }));

/** A new empty folder, which goes when the test file ends. */
export const tempDir = () => mkdtempSync(join(base, 'dir-'));

/** The environment of the program under test, with a config folder of its own. */
export const ENV = { ...process.env, XDG_CONFIG_HOME: join(base, 'config') };

/** Starts a program. `done` gives its exit code and output. */
export function start(program, args, { cwd = base, env = {}, input = undefined } = {}) {
  const child = spawn(program, args, { cwd, env: { ...ENV, ...env } });
  const out = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => {
    out.stdout += text;
  });
  child.stderr.setEncoding('utf8').on('data', (text) => {
    out.stderr += text;
  });
  child.stdin.on('error', () => {}).end(input);
  const done = new Promise<{ code: number | null; signal: string | null; stdout: string; stderr: string }>(
    (resolve, reject) => {
      child.on('error', reject).on('close', (code, signal) => resolve({ code, signal, ...out }));
    },
  );
  return { child, out, done };
}

/** Runs `bin/tickproof` to its end. */
export const tickproof = (args, options = {}) => start(process.execPath, [BIN, ...args], options).done;

/** Runs `verify --json` on one run, and adds its sheet to the result. */
export async function verifyJson(args, options = {}) {
  const result = await tickproof(['verify', ...args, '--json'], options);
  return { ...result, sheet: result.stdout ? JSON.parse(result.stdout) : null };
}

/** Waits until `check` gives something true. */
export async function until(check, what = 'the condition') {
  for (let tries = 0; tries < 3000; tries++) {
    const value = await check();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  throw new Error(`Gave up waiting for ${what}.`);
}
