// Stands in for podman and Docker. It refuses any option that it does not know, logs each call beside itself, and runs
// the command with only the variables that a container would have.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

const [folder, verb, ...args] = process.argv.slice(2);
appendFileSync(join(folder, 'calls'), `${JSON.stringify([verb, ...args])}\n`);

function fail(message) {
  console.error(message);
  process.exit(125);
}

if (verb === 'image' && args.at(-1) !== 'agent:1') fail('Error: image not known');
if (verb === 'run') {
  if (existsSync(join(folder, 'down'))) fail('Error: cannot reach the daemon');
  const image = args.indexOf('agent:1');
  const texts = ['name', 'pull', 'security-opt', 'hostname', 'network', 'volume', 'env', 'entrypoint'];
  const options = Object.fromEntries(texts.map((name) => [name, { type: 'string', multiple: true }]));
  const toggles = { rm: { type: 'boolean' }, interactive: { type: 'boolean' } };
  const { values } = parseArgs({ args: args.slice(0, image), options: { ...options, ...toggles } });
  const env = Object.fromEntries(values.env.map((name) => [name, process.env[name]]));
  spawn(values.entrypoint[0], args.slice(image + 1), { env, stdio: 'inherit' }).on('exit', process.exit);
}
