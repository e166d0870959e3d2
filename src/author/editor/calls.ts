import pLimit from 'p-limit';
import { z } from 'zod';
import { gradeDraft } from '../../evidence/grade-draft.js';
import { UsageError } from '../../model/errors.js';
import { validate } from '../../model/generated/rubric-video.js';
import { toRegion } from '../../model/region.js';
import type { Rubric, RubricFile, VideoRules } from '../../model/rubric.js';
import { freezeRubric } from '../../rubric/freeze.js';
import { openInspector, readRegion } from '../../screens/inspect.js';
import { decodeScreenshot } from '../../screens/prepare.js';
import { openOcr } from '../../screens/read/ocr.js';
import { encodeJpeg, encodePng } from '../../system/image.js';
import { readGiven } from '../../system/user-file.js';
import type { Answer, Calls, Given, Moment } from '../../web/editor/protocol.js';
import { unlessRefused } from '../refusal.js';
import {
  checkRevision,
  draftPath,
  newerThanDraft,
  replaceRubric,
  saveDraft,
  savedState,
  UNFINISHED_RUBRIC,
  UNFINISHED_RULES,
} from './draft-file.js';
import { dataUrl, type Recordings } from './recordings.js';
import { openScreenshots } from './screenshots.js';
import { startingPoint } from './starting-point.js';

export type Handlers = {
  [Name in keyof Calls]: {
    takes: z.ZodType<Given<Name>>;
    /** `signal` says that the page no longer waits for the answer. */
    run(given: Given<Name>, signal: AbortSignal): Answer<Name> | Promise<Answer<Name>>;
  };
};

export interface CallOptions {
  /** The game to edit, which is added if the rubric lacks it. The default is the first that has screens. */
  game?: string;
  onFrozen?(rubric: Rubric): void;
}

const whole = z.int().nonnegative();
const recording = z.object({ recording: whole });
const moment = recording.extend({ at: whole });
const screenshot = z.object({ like: z.string() });
const region = z.array(z.number().min(0).max(1)).length(4);
const rules = z.custom<VideoRules>((value) => UNFINISHED_RULES.safeParse(value).success);
const work = z.object({ rubric: UNFINISHED_RUBRIC, revision: z.string() });

/** Screens are looked for before they have a ladder, which the schema alone would refuse. @throws UsageError */
function checkFit(given: VideoRules): VideoRules {
  const ladder = given.ladder.length > 0 ? given.ladder : [{ name: 'any', points: 100, screen: 'any' }];
  readGiven({ ...given, ladder }, validate, 'The game');
  return given;
}

/** What the editor's page may ask for, on one rubric's file. */
export function openCalls(file: string, recordings: Recordings, { game, onFrozen }: CallOptions) {
  const screenshots = openScreenshots(file);
  const ocr = openOcr();
  // An inspector is kept while the rules stay the same, and must not be closed in the middle of a frame.
  const inTurn = pLimit(1);
  let inspecting: { key: string; inspector: Awaited<ReturnType<typeof openInspector>> } | undefined;
  // A scan takes a moment to stop, and quick changes must not pile them up.
  const oneScan = pLimit(1);
  let wanted = game;

  async function frameAt(when: Moment) {
    const frame = await recordings.frameAt(when);
    if (!frame) throw new UsageError('The recording has no frame at that time.', { code: 'not-found' });
    return frame;
  }

  async function inspectorFor(given: VideoRules) {
    const key = JSON.stringify(given);
    if (inspecting?.key === key) return inspecting.inspector;
    const inspector = await openInspector(checkFit(given), screenshots.of([given]));
    inspecting?.inspector.close();
    inspecting = { key, inspector };
    return inspector;
  }

  const decoded = (like: string) => decodeScreenshot({ [like]: screenshots.read(like).toString('base64') }, like);
  const freeze = (rubric: RubricFile) =>
    unlessRefused(() => freezeRubric({ rubric, screenshots: screenshots.of(Object.values(rubric.games)) }));

  const handlers: Handlers = {
    open: {
      takes: z.object({}),
      run: () => ({
        ...startingPoint(file, wanted),
        ...savedState(file),
        file,
        draftFile: draftPath(file),
        newerFile: newerThanDraft(file),
        recordings: recordings.list(),
      }),
    },
    save: {
      takes: work,
      run({ rubric, revision }) {
        checkRevision(file, revision);
        screenshots.saveWith(rubric, () => saveDraft(file, rubric));
        // Or a reload would add again a game that the author has renamed.
        if (wanted !== undefined && !Object.hasOwn(rubric.games, wanted)) wanted = undefined;
        return savedState(file);
      },
    },
    check: {
      takes: work.pick({ rubric: true }),
      run: async ({ rubric }) => ({ refusal: (await freeze(rubric)).refusal }),
    },
    freeze: {
      takes: work,
      async run({ rubric: draft, revision }) {
        const { result: rubric, refusal } = await freeze(draft);
        if (refusal) return { refusal };
        checkRevision(file, revision);
        const kept = screenshots.saveWith(rubric, () => replaceRubric(file, rubric));
        screenshots.keepWritten();
        onFrozen?.(rubric);
        return { ...savedState(file), rubric, kept };
      },
    },
    frame: {
      takes: moment,
      async run(when) {
        const frame = await recordings.frameAt(when);
        if (!frame) return null;
        const { width, height, at, until } = frame;
        return { width, height, at, until, url: dataUrl('jpeg', await encodeJpeg(frame)) };
      },
    },
    filmstrip: { takes: recording, run: (given) => recordings.filmstrip(given.recording) },
    take: {
      takes: moment.extend({ label: z.string() }),
      run: async (given) => ({ like: screenshots.add(await encodePng(await frameAt(given)), given.label) }),
    },
    screenshot: {
      takes: screenshot,
      // Decoding it first means that no file but a picture can be fetched this way.
      async run({ like }) {
        const frame = await decoded(like);
        return { width: frame.width, height: frame.height, url: dataUrl('png', await encodePng(frame)) };
      },
    },
    read: {
      takes: z.object({ from: z.union([screenshot, moment]), region }),
      async run({ from, region: area }) {
        const reading = await readRegion(
          ocr,
          await ('like' in from ? decoded(from.like) : frameAt(from)),
          toRegion(area),
        );
        // A box that clips the next letter or a border reads it as a bar, which must not become one of the words.
        return { ...reading, text: reading.text.replace(/^\| | \|$/g, '') };
      },
    },
    inspect: {
      takes: moment.extend({ rules }),
      run: (given) => inTurn(async () => (await inspectorFor(given.rules)).inspect(await frameAt(given))),
    },
    grade: {
      takes: recording.extend({ rules }),
      run: (given, signal) =>
        oneScan(() => {
          signal.throwIfAborted();
          const episode = { ...recordings.episodeOf(given.recording), signal };
          return gradeDraft(episode, checkFit(given.rules), screenshots.of([given.rules]));
        }),
    },
  };
  const close = () => Promise.all([ocr.close(), inTurn(() => inspecting?.inspector.close()), oneScan(() => {})]);
  return { handlers, close };
}
