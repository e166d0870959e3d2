import { RunWriter } from '../evidence/native/run-writer.js';
import type { LiveEngine } from '../model/engine.js';
import { UsageError } from '../model/errors.js';
import { type Pace, parsePace } from '../model/pace.js';
import type { Rubric } from '../model/rubric.js';
import { loadRubric } from '../rubric/find.js';
import { loadKey } from '../sign/keys.js';
import type { SigningKey } from '../sign/seal.js';
import { chooseCells, fixtureOf, type Selection } from './fixtures.js';
import type { Fixture } from './match.js';

export interface RunOptions extends Selection {
  /** The run's folder. */
  out: string;
  /** `clock:N` or `ticks:N`. */
  pace?: string;
  /** A built-in rubric's name, or a frozen rubric's file. The default is `arcade`. */
  rubric?: string;
  /** An engine of your own, which the rubric names. */
  engine?: LiveEngine;
  /** A key, or its file. The default is the user's own, made on first use. */
  key?: SigningKey | string;
  /** The run's id, 32 hex digits. The default is random. */
  id?: string;
  name?: string;
  model?: string;
  harness?: string;
  hardware?: string;
  witnessed?: boolean;
  onNotice?(notice: string): void;
}

export interface OpenRun {
  writer: RunWriter;
  rubric: Rubric;
  pace: Pace;
  fixtures: Fixture[];
}

export async function openRun(options: RunOptions, defaultName: string): Promise<OpenRun> {
  const { out, id, pace, name = defaultName, model, harness, hardware, witnessed = false } = options;
  const { rubric } = loadRubric(options.rubric ?? 'arcade');
  if (pace === undefined) throw new UsageError('Give a pace: --clock N or --ticks N.');
  const parsed = parsePace(pace);
  if (rubric.paces && !rubric.paces.includes(pace)) {
    throw new UsageError(`The rubric ${rubric.name} does not allow ${pace}. It allows ${rubric.paces.join(', ')}.`);
  }
  const cells = chooseCells(rubric, options);
  const fixtures = await Promise.all(cells.map((cell) => fixtureOf(rubric, cell, options.engine)));
  const key = typeof options.key === 'object' ? options.key : loadKey(options.key, options.onNotice);
  const agent = { name, model, harness, hardware };
  const plan = { id, agent, pace, rubric: { name: rubric.name, digest: rubric.digest }, cells, witnessed };
  return { writer: await RunWriter.create(out, plan, key), rubric, pace: parsed, fixtures };
}
