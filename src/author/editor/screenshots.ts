import { existsSync, rmSync } from 'node:fs';
import { parse } from 'node:path';
import { LIMITS } from '../../model/limits.js';
import type { GameRules, RubricFile, Screenshots } from '../../model/rubric.js';
import { inBase64, screenshotPath, screenshotsOf } from '../../rubric/source.js';
import { readUserFile } from '../../system/user-file.js';
import { writeWhole } from '../../system/write-whole.js';

const namedBy = (games: GameRules[]) => new Set(games.flatMap(screenshotsOf));
const plainName = (text: string) =>
  text
    .replace(/[^\w-]+/g, '-')
    .replace(/^-|-$/g, '')
    .slice(0, 40) || 'screen';

/**
 * The screenshots beside a rubric, and the frames taken since the editor opened. A frame is on disk only while the
 * work names it, and stays in memory so that an undo can bring it back. No file that was there before is touched.
 */
export function openScreenshots(file: string) {
  const taken = new Map<string, Buffer>();
  const written = new Set<string>();
  const read = (like: string) => taken.get(like) ?? readUserFile(screenshotPath(file, like), LIMITS.imageBytes);

  return {
    read,
    of: (games: GameRules[]): Screenshots => inBase64(new Map([...namedBy(games)].map((like) => [like, read(like)]))),
    /** Gives the picture's name. A frame that was taken before keeps the one that it has. */
    add(png: Buffer, label: string): string {
      const [same] = [...taken].find(([, bytes]) => bytes.equals(png)) ?? [];
      if (same) return same;
      for (let n = 1; ; n++) {
        const like = `${plainName(parse(file).name)}-${plainName(label)}${n > 1 ? `-${n}` : ''}.png`;
        if (taken.has(like) || existsSync(screenshotPath(file, like))) continue;
        taken.set(like, png);
        return like;
      }
    },
    /** Has the frames that a rubric names on disk before `write` runs, and removes the others after it. */
    saveWith<Result>({ games }: RubricFile, write: () => Result): Result {
      const named = namedBy(Object.values(games));
      for (const [like, png] of taken) {
        if (!named.has(like) || written.has(like)) continue;
        writeWhole(screenshotPath(file, like), png, { exclusive: true });
        written.add(like);
      }
      const result = write();
      for (const like of [...written].filter((each) => !named.has(each))) {
        rmSync(screenshotPath(file, like), { force: true });
        written.delete(like);
      }
      return result;
    },
    /** A frozen rubric names those that are on disk, so they are there to stay. */
    keepWritten(): void {
      for (const like of written) taken.delete(like);
      written.clear();
    },
  };
}
