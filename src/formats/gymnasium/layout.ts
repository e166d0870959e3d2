export const ENGINE = 'gymnasium';

export const MANIFEST = 'gymnasium.json';
export const SETUP = 'setup.json';
export const STEPS = 'steps.jsonl';
export const RESULT = 'result.json';
