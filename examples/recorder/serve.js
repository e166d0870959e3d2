// Lets `verify --engine "corridor=node serve.js"` replay the corridor engine.
import { serveEngine } from 'tickproof';
import { engine } from './engine.js';

await serveEngine(engine);
