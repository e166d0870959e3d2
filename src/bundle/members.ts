import { SUBMISSION_SEAL } from '../verify/read-run.js';
import { BUNDLE_COMMENT } from '../verify/runs-in.js';

/** A zip's own dates are in local time, so this one is the same in every time zone. */
export const MEMBER_DATE = new Date(2000, 0, 1, 12);
export const MEMBER_MODE = 0o100644;
/** Up to this size, a file may be packed in memory. */
export const SMALL_BYTES = 4 * 1024 * 1024;

/** Whether a file is compressed already, and so is stored as it is. */
export const isPacked = (name: string) => /\.(mkv|mp4|ts|webm|png|dat|gz|zip)$/.test(name);

/** The comment of a zip of these files. */
export const commentFor = (names: string[]) => (names.includes(SUBMISSION_SEAL) ? BUNDLE_COMMENT : '');
