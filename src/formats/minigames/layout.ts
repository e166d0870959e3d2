export const ENGINE = 'minigames';

export const CONFIG = 'config.json';
export const SUMMARY = 'summary.json';
export const INPUTS = 'inputs.txt';
export const RESULT = 'result.json';
export const RECORDING = 'recording.mp4';
export const ERROR = 'error.txt';

/** A game that is still going here is lost. */
export const LIMIT_TICKS = 10_800;
