import { useEffect, useRef, useState } from 'preact/hooks';
import type { RubricFile, VideoRules } from '../../model/rubric.js';
import { call, refusalOf } from './call.js';
import { isFilmed } from './edits.js';
import type { Answer, Opened, Refusal, Saved } from './protocol.js';

interface Work {
  rubric: RubricFile;
  /** The game that is being edited. */
  game: string;
}

interface History {
  past: Work[];
  present: Work;
  future: Work[];
  /** What the last change was a part of, such as the typing in one field. */
  step?: string;
}

const MOST_UNDOS = 200;

/** The rubric in the making, with undo. Every change is saved at once. */
export function useDraft(opened: Opened) {
  const [history, setHistory] = useState<History>({
    past: [],
    present: { rubric: opened.rubric, game: opened.game },
    future: [],
  });
  const { rubric, game } = history.present;
  const [saved, setSaved] = useState<Saved & { rubric: RubricFile }>(opened);
  const [failure, setFailure] = useState<Refusal | null>(null);
  // Each write needs the revision that the one before it gives, so they go one after another.
  const disk = useRef({ saved, wanted: rubric, queue: Promise.resolve() as Promise<unknown> }).current;
  disk.wanted = rubric;

  function inTurn<Result>(write: () => Promise<Result>): Promise<Result> {
    const result = disk.queue.then(write);
    disk.queue = result.catch(() => {});
    return result;
  }

  function wrote(now: typeof saved): void {
    disk.saved = now;
    setSaved(now);
    setFailure(null);
  }

  function save(): void {
    inTurn(async () => {
      const { wanted, saved: before } = disk;
      if (wanted !== before.rubric)
        wrote({ ...(await call('save', { rubric: wanted, revision: before.revision })), rubric: wanted });
    }).catch((error: unknown) => setFailure(refusalOf(error)));
  }

  useEffect(save, [rubric]);
  const isSaved = saved.rubric === rubric;
  useEffect(() => {
    const warn = (event: Event) => event.preventDefault();
    if (!isSaved) addEventListener('beforeunload', warn);
    return () => removeEventListener('beforeunload', warn);
  }, [isSaved]);

  /** Changes that give the same `step` one after another are undone together. */
  function change(edit: (work: Work) => void, step?: string): void {
    setHistory((before) => {
      const present = structuredClone(before.present);
      edit(present);
      if (JSON.stringify(present) === JSON.stringify(before.present)) return before;
      const goesOn = step !== undefined && step === before.step;
      return {
        past: goesOn ? before.past : [...before.past.slice(-MOST_UNDOS), before.present],
        present,
        future: [],
        step,
      };
    });
  }

  return {
    rubric,
    game,
    rules: rubric.games[game] as VideoRules,
    state: isSaved ? saved.state : ('saving' as const),
    failure,
    save,
    change,
    /** It is dropped if the author has gone on to another game since this was called for. */
    changeRules(edit: (rules: VideoRules) => void, step?: string): void {
      change((work) => {
        const rules = work.rubric.games[game];
        if (isFilmed(rules)) edit(rules);
      }, step);
    },
    chooseGame: (other: string) => setHistory((now) => ({ ...now, present: { ...now.present, game: other } })),
    canUndo: history.past.length > 0,
    canRedo: history.future.length > 0,
    undo: () =>
      setHistory(({ past, present, future }) => {
        const earlier = past.at(-1);
        return earlier
          ? { past: past.slice(0, -1), present: earlier, future: [present, ...future] }
          : { past, present, future };
      }),
    redo: () =>
      setHistory(({ past, present, future }) => {
        const [later, ...rest] = future;
        return later ? { past: [...past, present], present: later, future: rest } : { past, present, future };
      }),
    freeze: (): Promise<Answer<'freeze'>> =>
      inTurn(async () => {
        const { wanted } = disk;
        const answer = await call('freeze', { rubric: wanted, revision: disk.saved.revision });
        if ('refusal' in answer) return answer;
        wrote(answer);
        // What was changed while it froze stays, as a new draft.
        if (disk.wanted === wanted) disk.wanted = answer.rubric;
        setHistory((now) =>
          now.present.rubric === wanted
            ? { ...now, present: { ...now.present, rubric: answer.rubric }, step: undefined }
            : now,
        );
        return answer;
      }),
  };
}

export type Draft = ReturnType<typeof useDraft>;
