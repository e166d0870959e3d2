// `script-agent.js STEPS` plays without looking. Each step is the second at which to act, and then the actions.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
console.log('{"ready":true}');
let began;
for (const [seconds, ...actions] of JSON.parse(process.argv[2])) {
  const { nonce } = JSON.parse((await lines.next()).value);
  began ??= performance.now();
  await sleep(Math.max(0, began + seconds * 1000 - performance.now()));
  console.log(JSON.stringify({ nonce, actions }));
}
process.exit(0);
