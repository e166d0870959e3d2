import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { type CaptureOptions, capture } from '../../src/record/capture/capture.js';
import { freezeRubric } from '../../src/rubric/freeze.js';
import { openSeal } from '../../src/sign/seal.js';
import { tempDir } from '../support/cli.js';
import { asPrinted } from '../support/errors.js';
import { KEY, readJson, sheetOf } from '../support/runs.js';

/** Runs the system's ffmpeg, to make or read a test's own files. */
export const ffmpeg = (...args: string[]) =>
  execFileSync('ffmpeg', ['-v', 'error', '-y', ...args], { maxBuffer: 1 << 28 });

/** The time in seconds of each frame that a player would show, and whether it is a keyframe. */
export function framesIn(path: string): { time: number; key: boolean }[] {
  const fields = ['-select_streams', 'v', '-show_entries', 'frame=best_effort_timestamp_time,key_frame', '-of', 'json'];
  const { frames } = JSON.parse(execFileSync('ffprobe', ['-v', 'quiet', ...fields, `file:${path}`]).toString());
  return frames.map((frame) => ({ time: Number(frame.best_effort_timestamp_time), key: frame.key_frame === 1 }));
}

/** Starts an X server of the test's own. `kill` ends it early. */
export async function startXvfb(screen = '160x120x24', more: string[] = []) {
  const args = [...more, '-displayfd', '3', '-nolisten', 'tcp', '-noreset', '-screen', '0', screen];
  const server = spawn('Xvfb', args, { stdio: ['ignore', 'ignore', 'ignore', 'pipe'] });
  const gone = once(server, 'exit');
  const kill = async () => {
    server.kill();
    await gone;
  };
  onTestFinished(kill);
  const [number] = await Promise.race([once(server.stdio[3], 'data'), gone.then(() => Promise.reject('Xvfb failed.'))]);
  return { display: `:${String(number).trim()}`, kill };
}

const quest = (budgetSeconds: number) => ({
  evidence: 'saves',
  budgetSeconds,
  files: { slot: { format: 'json', globs: ['*.json'] } },
  ladder: [1, 2, 3, 4].map((level) => ({
    name: `level ${level}`,
    points: 25,
    when: { file: 'slot', path: '$.level', atLeast: level },
  })),
});

/** A folder under an awkward name, with a rubric of games that pay a quarter for each level of their save. */
export async function bench({ budget = 600, games = ['quest'], heldOut = false } = {}) {
  const folder = join(tempDir(), "l'été: 100%d");
  const [rubric, out, saves] = ['rubric.json', 'run', 'saves'].map((name) => join(folder, name));
  mkdirSync(saves, { recursive: true });
  const rules = Object.fromEntries(
    games.map((game, n) => [game, { ...quest(budget), ...(heldOut && { heldOut: { alias: `game-${n}` } }) }]),
  );
  const draft = { format: 'tickproof-rubric/1', name: 'quests', version: '1', aggregate: 'mean', games: rules };
  writeFileSync(rubric, JSON.stringify(draft));
  await freezeRubric(rubric);

  const notices: string[] = [];
  const base = { rubric, game: 'quest', out, key: KEY, saves, onNotice: (notice) => notices.push(notice) };
  const at = (name: string) => join(out, 'quest', name);
  const reach = (level: number, more = {}) =>
    writeFileSync(join(saves, 'slot.json'), JSON.stringify({ level, ...more }));
  const run = (options: Partial<CaptureOptions> = {}) => asPrinted(capture({ ...base, ...options }));
  reach(0);
  return {
    folder,
    rubric,
    out,
    saves,
    notices,
    at,
    reach,
    run,
    flags: ['capture', '--rubric', rubric, '--game', 'quest', '--out', out, '--saves', saves],
    record: () => readJson(at('episode.json')),
    /** What the open episode has sealed. */
    state() {
      const seal = at('episode.seal.json');
      return existsSync(seal) ? openSeal(readFileSync(seal), ['progress'], seal).predicate.state : undefined;
    },
    sheet: () => sheetOf(out, { rubric }),
    /** Records a display while `during` runs, and then stops as Ctrl-C does. */
    async session(options: Partial<CaptureOptions>, during: () => unknown = () => {}) {
      const stop = new AbortController();
      let played: Promise<unknown> | undefined;
      const onRecording = () => {
        played = Promise.resolve().then(during);
        played.finally(() => stop.abort()).catch(() => {});
      };
      const result = await run({ chunkSeconds: 0.5, ...options, signal: stop.signal, onRecording });
      await played;
      return result;
    },
  };
}
