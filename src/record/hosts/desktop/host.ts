import type { EpisodeWriter } from '../../../formats/native/write/episode-writer.js';
import { isHosted } from '../../../model/desktop.js';
import type { Host } from '../host.js';
import type { DesktopSpec } from './spec.js';
import type { Trial, TrialPast } from './trial.js';

const trials = new WeakMap<EpisodeWriter, Trial>();

/**
 * Runs a real program, on an X display that only the referee reaches. Its evidence is its video, saves and inputs.
 * The thread that seals keeps the game and the recording. The one that plays carries only inputs and pictures, so no
 * input waits for the disk or a signature.
 */
export const desktopHost: Host<DesktopSpec, TrialPast> = {
  async plan({ game, seed }, rules) {
    if (!isHosted(rules)) return undefined;
    await (await import('./needs.js')).checkNeeds(game, rules);
    return { host: 'desktop', game, seed, rules };
  },

  async takeUp(spec, episode) {
    const trial = new (await import('./trial.js')).Trial(spec, episode);
    trials.set(episode.writer, trial);
    return trial.prepare();
  },

  open: async (job, emit) => (await import('./session.js')).openSession(job, emit),

  release: async (writer) => trials.get(writer)?.release(),
};
