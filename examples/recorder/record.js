// Records a run of the corridor engine into the folder that the argument names.
import { fileURLToPath } from 'node:url';
import { record } from 'tickproof';
import { engine } from './engine.js';

const rubric = fileURLToPath(new URL('rubric.json', import.meta.url));
await record({ engine, rubric, out: process.argv[2], pace: 'ticks:1', name: 'walker', agent: () => ['right'] });
