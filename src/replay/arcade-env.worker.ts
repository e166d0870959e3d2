// Plays one arcade game for `adapters/tickproof_arcade.py`. A request is JSON, a reply is the outcome and tick, and
// the picture goes into a file that Python has mapped. It blocks on its pipes, since an event loop costs more than a step.
import { readSync, writeSync } from 'node:fs';
import type { Grip } from '../games/controls.js';
import { Play } from '../games/play.js';
import { Sampler } from '../games/sampler.js';
import { loadGame } from './catalog.js';

interface Settings {
  game: string;
  version: string;
  limitTicks: number;
  width: number;
  height: number;
  ticksPerStep: number;
  /** The descriptor of the picture's file. */
  picture: number;
}

/** A pipe passes this much whole, and Python sends one request at a time. */
const REQUEST_BYTES = 512;

const { game, version, limitTicks, width, height, ticksPerStep, picture }: Settings = JSON.parse(process.argv[2] ?? '');
const rules = loadGame(game, version);
const sampler = new Sampler(width, height);
const share = (from: number, to: number) => writeSync(picture, sampler.rgb, from, to - from, from);
const bytes = Buffer.alloc(REQUEST_BYTES);
let play = new Play(rules, '0', limitTicks);

for (let length = readSync(0, bytes); length > 0; length = readSync(0, bytes)) {
  const request: { seed: string } | Grip = JSON.parse(bytes.toString('latin1', 0, length));
  if ('seed' in request) {
    play = new Play(rules, request.seed, limitTicks);
  } else {
    play.hold(request);
    for (let tick = 0; tick < ticksPerStep; tick++) play.step();
  }
  sampler.update(play.picture(), share);
  writeSync(1, `${play.outcome} ${play.tick}`);
}
