import type { Sheet } from '../../src/model/generated/sheet.js';
import type { VerifyOptions } from '../../src/verify/options.js';
import { verify } from '../../src/verify/verify.js';
import { problemsOf } from '../support/runs.js';

export const sheetOf = async (path: string, options: VerifyOptions = {}) =>
  (await verify(path, { jobs: 1, ...options })).sheet;

export const playedIn = (sheet: Sheet) => sheet.episodes.filter(({ problems }) => problems[0]?.code !== 'not-played');

/** The codes of a sheet's problems, less those that only say that the run is not the whole suite. */
export const faultsOf = (sheet: Sheet) =>
  problemsOf(sheet)
    .map(({ code }) => code)
    .filter((code) => code !== 'not-played' && code !== 'rules-differ');
