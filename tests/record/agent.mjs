// An agent for tests. Its one argument is a plan in JSON, which says what to do and on which turn.
import { spawn } from 'node:child_process';
import { appendFileSync, closeSync, existsSync, rmSync, symlinkSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const plan = JSON.parse(process.argv[2] ?? '{}');
const ledger = process.env.TICKPROOF_REQUESTS;
const note = (value) => plan.log && appendFileSync(plan.log, `${JSON.stringify(value)}\n`);
const forever = () => sleep(600_000);

if (plan.needs && !existsSync(plan.needs)) process.exit(4);
if (plan.family) {
  // One child stays in the group, one leaves the session, and one also drops its environment.
  const ways = [{}, { detached: true }, { detached: true, env: {} }];
  const children = ways.slice(0, plan.family).map((way) => spawn('/bin/sleep', ['600'], { stdio: 'inherit', ...way }));
  note({ pids: [process.pid, process.ppid, ...children.map(({ pid }) => pid)], ledger });
  process.on('SIGTERM', () => {});
}
if (plan.tell) note({ env: process.env, argv: process.argv, cwd: process.cwd() });
if (plan.ledger) appendFileSync(ledger, plan.ledger);
if (plan.link) {
  rmSync(ledger);
  symlinkSync(plan.link, ledger);
}

const FAULTS = {
  crash() {
    console.error('out of tokens');
    process.exit(3);
  },
  unreachable: () => process.exit(75),
  exit: () => process.exit(0),
  leave: (nonce) => process.stdout.write(JSON.stringify({ nonce, actions: [] }), () => process.exit(1)),
  signal: () => process.kill(process.pid, 'SIGKILL'),
  hang: forever,
  // Unlike one that hangs, it ends with its input.
  silence() {},
  flood: () => process.stdout.on('error', () => {}).write('x'.repeat(3 << 20)),
  close: () => closeSync(1),
};

console.log(JSON.stringify({ ready: true }));
let turn = 0;
for await (const line of createInterface({ input: process.stdin })) {
  const seen = JSON.parse(line);
  const { nonce, tick } = seen;
  if (plan.seen) note(seen);
  if (tick === plan.downAt && !existsSync(plan.waitFor)) process.exit(75);
  if (plan.think) await sleep(plan.think);
  while (tick >= plan.waitAt && !existsSync(plan.waitFor)) await sleep(20);
  const usual = seen.actions ? { action: tick % 5 } : { actions: [`move ${tick % 640} 100`] };
  if (turn++ !== plan.turn) console.log(JSON.stringify({ nonce, ...usual }));
  else if (plan.say) console.log(plan.say.replaceAll('NONCE', nonce));
  else await FAULTS[plan.fault](nonce);
}
if (plan.family) await forever();
