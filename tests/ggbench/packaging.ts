// Packages episodes as GeneralGameBench's `benchmark` command does.
import { createWriteStream, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { ZipFile } from 'yazl';
import { rankingRow } from '../../src/formats/ggbench/ranking.js';
import type { Submission } from '../../src/model/generated/ggbench-submission.js';
import { canonicalJson, type Episode, ledgerOf, sha256, writeRun } from './evidence.js';

const STARTER = {
  id: 'starter-v1',
  description: 'Two bundled 2D games; quick integration check.',
  games: ['coin-run', 'dodge-lanes'],
  seeds: [1000, 1001, 1002, 1003, 1004],
  max_steps: 80,
  task_versions: { 'coin-run': '1', 'dodge-lanes': '1' },
};

/** Writes a `submission/` folder of starter-v1. `change` may alter submission.json first. */
export function writeSubmission(
  folder: string,
  episodes: Episode[],
  change?: (submission: Submission) => void,
): string {
  const [first, ...rest] = episodes;
  if (!first) throw new Error('A submission needs episodes.');
  const { agent, mode, version } = first.manifest;
  const submission: Submission = structuredClone({
    format: 'generalgamebench-submission/1',
    suite: STARTER,
    suite_sha256: sha256(canonicalJson(STARTER)),
    mode,
    agent: { name: agent, revision: 'r1', command_sha256: sha256(agent), kind: 'custom' },
    environment: { evaluator_version: version },
    hardware_description: 'A laptop',
    trust: 'local-unattested',
    episode_sha256: Object.fromEntries(
      episodes.map((each) => [`${each.manifest.game}-${each.manifest.seed}`, sha256(ledgerOf(each))]),
    ),
    ranking: [rankingRow([first, ...rest])],
  });
  change?.(submission);
  writeRun(join(folder, 'episodes'), episodes);
  writeFileSync(join(folder, 'submission.json'), `${canonicalJson(submission)}\n`);
  writeFileSync(join(folder, 'report.md'), `# ${agent}\n`);
  return folder;
}

export async function writeZip(
  out: string,
  members: [name: string, bytes: Buffer][],
  compress = true,
): Promise<string> {
  const zip = new ZipFile();
  // One member at a time: each holds a compressor while it is open.
  for (const [name, bytes] of members) {
    zip.addReadStreamLazy(name, { compress, size: bytes.length }, (give) => give(null, Readable.from([bytes])));
  }
  zip.end();
  await pipeline(zip.outputStream, createWriteStream(out));
  return out;
}

export function zipFolder(folder: string, out: string): Promise<string> {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
    statSync(join(folder, name)).isFile(),
  );
  return writeZip(
    out,
    names.map((name) => [name, readFileSync(join(folder, name))]),
  );
}

/** Cuts an archive into upload parts, and returns their paths. `change` may alter each one's header or payload. */
export async function writeParts(
  archive: string,
  folder: string,
  count: number,
  change?: (header: Record<string, unknown>, payload: Buffer) => void,
): Promise<string[]> {
  const bytes = readFileSync(archive);
  const whole = {
    format: 'generalgamebench-upload-part/1',
    count,
    archive_bytes: bytes.length,
    archive_sha256: sha256(bytes),
  };
  const size = Math.ceil(bytes.length / count);
  mkdirSync(folder, { recursive: true });
  const paths: string[] = [];
  for (let index = 0; index < count; index++) {
    const payload = bytes.subarray(index * size, (index + 1) * size);
    const header = { ...whole, index, payload_sha256: sha256(payload) };
    change?.(header, payload);
    const path = join(folder, `submission-part-${String(index + 1).padStart(3, '0')}.zip`);
    paths.push(
      await writeZip(
        path,
        [
          ['part.json', Buffer.from(canonicalJson(header))],
          ['payload.bin', payload],
        ],
        false,
      ),
    );
  }
  return paths;
}

/** Writes the whole output folder: the campaign, the submission, its zip, its parts and their sums. */
export async function writeOutput(folder: string, episodes: Episode[]): Promise<string> {
  const submission = writeSubmission(join(folder, 'submission'), episodes);
  const { ranking, episode_sha256, ...campaign } = JSON.parse(
    readFileSync(join(submission, 'submission.json'), 'utf8'),
  );
  writeFileSync(join(folder, 'campaign.json'), `${canonicalJson(campaign)}\n`);
  await writeParts(await zipFolder(submission, join(folder, 'submission.zip')), join(folder, 'uploads'), 2);
  const sums = ['submission.zip', 'uploads/submission-part-001.zip', 'uploads/submission-part-002.zip'].map(
    (name) => `${sha256(readFileSync(join(folder, name)))}  ${name}\n`,
  );
  writeFileSync(join(folder, 'SHA256SUMS'), sums.join(''));
  return folder;
}
