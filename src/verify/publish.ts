import { costOf } from '../grade/cost.js';
import type { Checked } from '../grade/episodes.js';
import { withholdOpenSeeds } from '../grade/fair-play.js';
import { hideHeldOut, isShownOn } from '../grade/held-out.js';
import { gradeRun, type Policy } from '../grade/sheet.js';
import type { Sheet } from '../model/generated/sheet.js';
import { SHEET_HINTS } from '../model/hints.js';
import { secretsOf } from '../rubric/secrets.js';
import type { PlannedRun } from './plan.js';

const BAD_LINES = `A harness's log has lines that are not counted. ${SHEET_HINTS.someHeldOut}`;

/** The sheet with held-out games still shown, and marked with what must be hidden of it. */
export function revealedSheet({ run, rubric }: PlannedRun, checked: readonly Checked[], policy: Policy): Sheet {
  const secrets = secretsOf(rubric?.rubric ?? null, run);
  return { ...gradeRun(run, checked, { ...policy, rubric }), ...(secrets && { secrets }) };
}

/** The notes that the run gets without the text of its logs: their bad lines, and the models that have no price. */
function publicNotes({ run, rubric }: PlannedRun, checked: readonly Checked[], policy: Policy): string[] {
  const prices = policy.prices ?? rubric?.rubric.prices ?? null;
  const wordless = checked.map(({ entry, findings }): Checked => {
    const { usage, notes } = findings;
    const groups = usage?.groups.map((group) =>
      costOf([{ ...usage, groups: [group] }], prices)?.withoutPrice ? { ...group, model: 'a withheld model' } : group,
    );
    const blind = { notes: notes?.map(() => BAD_LINES), usage: usage && groups && { ...usage, groups } };
    return { entry, findings: { ...findings, ...blind } };
  });
  return [...new Set(gradeRun(run, wordless, { ...policy, rubric }).notes)];
}

/** The sheet and the pictures that may be published, or with `reveal` all of them. */
export function publish(planned: PlannedRun, checked: readonly Checked[], policy: Policy, reveal = false) {
  const graded = revealedSheet(planned, checked, policy);
  const hides = graded.secrets !== undefined && !reveal;
  const shownIds = new Set(graded.episodes.filter(isShownOn(graded)).map(({ id }) => id));
  const shown = hides ? checked.filter(({ entry }) => shownIds.has(entry.id)) : checked;
  const notes = hides ? publicNotes(planned, checked, policy) : undefined;
  const sheet = reveal ? graded : hideHeldOut(withholdOpenSeeds(graded, planned.run.drawn), notes);
  return {
    hides,
    // Through JSON, so that the library's sheet is exactly the file's.
    sheet: JSON.parse(JSON.stringify(sheet)) as Sheet,
    pictures: Object.fromEntries(shown.flatMap(({ findings }) => Object.entries(findings.pictures ?? {}))),
  };
}
