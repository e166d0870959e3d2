// Runs the everyday commands once, in an empty folder, and keeps the code that V8 compiled for them.
import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

const { loadModule, loadScript, keepCompiledCode } = createRequire(import.meta.url)('../dist/load.cjs');

const COMMANDS = [
  '--help',
  'record --agent builtin:solver --clock 60 --games lamps --jobs 1 --out run',
  'sign run --out run.zip',
  'verify run run.zip --jobs 1',
  'audit run lamps',
  'report sheets',
];

for (const command of COMMANDS) await loadModule('cli/main').main(command.split(' '));
await loadModule('cli/main').main([
  'verify',
  fileURLToPath(new URL('../fixtures/ggbench/submission.zip', import.meta.url)),
]);
for (const file of readdirSync(new URL('../dist/schemas', import.meta.url)))
  loadScript(`schemas/${file.replace(/\.cjs$/, '')}`).validate({});
keepCompiledCode();

// The program's own code for a league is left out, since every command would read it.
await loadModule('cli/main').main('league init league --rubric arcade'.split(' '));
await loadScript('packages/fastify')({
  schemaController: { compilersFactory: { buildValidator() {}, buildSerializer() {} } },
}).ready();
keepCompiledCode('packages/');
process.exitCode = 0;
