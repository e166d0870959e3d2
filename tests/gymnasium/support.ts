import { hash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatJson } from '../../src/model/json.js';
import { python } from '../engines/support.js';
import { ROOT, tempDir } from '../support/cli.js';

export const engines = { gymnasium: `'${python}' -B '${join(ROOT, 'tests/gymnasium/walk.py')}'` };
export const EPISODE = 'toy_Walk-v0-7';

/** A run of one episode of the stand-in engine's game. */
export function walk({ strides = [1, 2, 3, 4], setup = {}, goal = 10, id = 'one' } = {}) {
  const run = join(tempDir(), 'run');
  mkdirSync(join(run, EPISODE), { recursive: true });
  const write = (name, text) => writeFileSync(join(run, EPISODE, name), text);
  let position = 0;
  const digest = () => hash('sha256', `7 ${position}`);
  const head = { env: 'toy/Walk-v0', seed: '7', kwargs: {}, maxEpisodeSteps: 50, version: '1.0', platform: 'here' };
  write('setup.json', formatJson({ ...head, digest: digest(), ...setup }));
  const lines = strides.map((action, index) => {
    position += action;
    const ending = { terminated: position >= goal, truncated: false };
    return `${JSON.stringify({ step: index + 1, action, reward: action, ...ending, digest: digest() })}\n`;
  });
  write('steps.jsonl', lines.join(''));
  write('result.json', formatJson({ steps: strides.length, return: position }));
  writeFileSync(join(run, 'gymnasium.json'), formatJson({ format: 'tickproof-gymnasium/1', id, agent: 'walker' }));
  return run;
}
