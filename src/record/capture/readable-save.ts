import { UsageError } from '../../model/errors.js';
import type { SaveRules } from '../../model/rubric.js';
import { readSave } from '../../saves/read.js';
import type { CaptureJob } from './job.js';
import type { Save } from './open-capture.js';

/** What `verify` will say of the first file that it cannot read, if there is one. */
async function whyUnreadable(save: Save, rules: SaveRules) {
  const { damaged } = await readSave(save, rules);
  const oversize = damaged.find(({ isTooLarge }) => isTooLarge);
  const first = oversize ?? damaged[0];
  if (!first) return undefined;
  const hiddenCause = oversize ? 'it is over a limit' : 'it is damaged';
  const [file, cause] = rules.heldOut ? ['A file of the save', hiddenCause] : [first.path, first.cause];
  return { isOversize: oversize !== undefined, message: `${file} cannot be read: ${cause}.` };
}

/**
 * Reads a save as `verify` will, before the cell is touched. A damaged one may be all that play left, so it is sealed
 * with a notice. @throws UsageError for one that is over a limit.
 */
export async function checkReadable({ options }: CaptureJob, save: Save, rules: SaveRules): Promise<void> {
  const fault = await whyUnreadable(save, rules);
  if (fault?.isOversize) {
    const hint = "Nothing was sealed. Narrow the rubric's globs to the files that hold the progress.";
    throw new UsageError(fault.message, { code: 'too-large', hint });
  }
  if (fault) options.onNotice?.(`${fault.message} It is sealed as it is, and the episode may have no score.`);
}
