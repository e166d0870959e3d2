// Starts one agent, and kills it with all that it started when it exits or the referee lets go. The warden has a
// session of its own and hears the referee's channel close, so it acts even after the referee gets SIGKILL.
import { spawn } from 'node:child_process';
import { closeSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { killFamily } from './family.js';
import { type Launch, LEDGER_VARIABLE, markOf } from './launch.js';

export type Report = { pid: number } | { status: number | string };

const report = (message: Report) =>
  new Promise((resolve) => (process.connected ? process.send?.(message, resolve) : resolve(null)));

process.once('message', (launch: Launch) => {
  const env = { ...launch.env, [LEDGER_VARIABLE]: launch.ledger };
  const agent = spawn('/bin/sh', ['-c', launch.command], { env, detached: true, stdio: 'inherit' });
  const { pid } = agent;
  // Otherwise the referee could not tell that the agent had closed its output.
  closeSync(1);
  if (pid !== undefined) void report({ pid });

  async function end(status?: number | string): Promise<void> {
    if (status !== undefined) await report({ status });
    if (pid !== undefined) await killFamily(pid, markOf(launch));
    rmSync(dirname(launch.ledger), { recursive: true, force: true });
    process.exit();
  }
  agent.on('exit', (code, signal) => end(signal ?? code ?? 0)).on('error', () => end(127));
  for (const event of ['message', 'disconnect', 'SIGINT', 'SIGTERM', 'SIGHUP']) process.on(event, () => end());
  if (!process.connected) void end();
});
