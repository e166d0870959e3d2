// Verifies 500 distinct GeneralGameBench episodes, against sharp decoding the same PNGs one after another.
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import sharp from 'sharp';
import { medianOf, tickproof, work } from './support/measure.js';

const SEEDS = 250;

/** The tests' writer of evidence is TypeScript, which Node 20 cannot load as it is. */
async function loadWriter() {
  const outfile = join(work, 'writer.cjs');
  const resolveDir = fileURLToPath(new URL('../tests/ggbench', import.meta.url));
  const contents = "export * from './evidence.ts'; export * from './packaging.ts';";
  const define = { 'import.meta.url': JSON.stringify(import.meta.url) };
  await build({ stdin: { contents, resolveDir }, bundle: true, platform: 'node', define, outfile });
  return (await import(pathToFileURL(outfile))).default;
}

const { playRun, writeRun, zipFolder } = await loadWriter();
// One move in four is not the solver's, so that the agent wanders as a real one does.
let turn = 0;
const action = (_, best) => (++turn % 4 === 0 ? (turn * 7) % 5 : best);
const episodes = playRun({ seeds: Array.from({ length: SEEDS }, (_, index) => 5000 + index), action });
const run = writeRun(join(work, 'run'), episodes);
const zip = await zipFolder(run, join(work, 'run.zip'));
const rubric = join(work, 'rubric.json');
tickproof(['rubric', 'derive', run, '--out', rubric]);

const frames = episodes.flatMap((episode) => episode.frames);
const [began, usage] = [performance.now(), process.cpuUsage()];
for (const png of frames) await sharp(png).raw().toBuffer();
const baseline = (performance.now() - began) / 1000;
const { user, system } = process.cpuUsage(usage);

const rate = (seconds) => `${seconds.toFixed(2)} s, ${Math.round(frames.length / seconds)} frames/s`;
console.log(`${episodes.length} episodes, ${frames.length} frames`);
console.log(`sharp, decoding from memory: ${rate(baseline)} (${((user + system) / 1e6).toFixed(2)} s of CPU)`);
for (const [name, args] of [
  ['folder', [run]],
  ['zip', [zip]],
  ['folder, --jobs 1', [run, '--jobs', '1']],
]) {
  const { wall, cpu, megabytes } = medianOf(3, () => tickproof(['verify', ...args, '--rubric', rubric, '--json']));
  const cost = `${cpu.toFixed(2)} s of CPU, ${Math.round(megabytes)} MB`;
  console.log(`verify, ${name}: ${rate(wall)}, ${(baseline / wall).toFixed(1)} times as fast (${cost})`);
}
