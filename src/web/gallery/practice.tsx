import { useEffect, useLayoutEffect, useReducer, useRef, useState } from 'preact/hooks';
import type { Game } from '../../games/game.js';
import { HEIGHT, WIDTH } from '../../games/screen.js';
import { formatInputs } from '../../model/actions.js';
import { parseSeed } from '../../model/cell.js';
import { messageOf } from '../../model/errors.js';
import { formatPace, parsePace } from '../../model/pace.js';
import { count } from '../../model/wording.js';
import { TickCount } from '../play/clock.js';
import { ResultBadge } from '../play/result.js';
import { HowToPlay, NextStep, Screen } from '../play/screen.js';
import { Field } from '../ui/controls.js';
import { Card } from '../ui/layout.js';
import { Attempt } from './attempt.js';
import type { Exhibit } from './exhibit.js';
import { randomSeed } from './load.js';
import { paintFrame } from './paint.js';

const SHOWN_INPUTS = 200;

function tried<T>(read: () => T): { value?: T; error?: string } {
  try {
    return { value: read() };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

function InputLog({ attempt }: { attempt: Attempt | undefined }) {
  const lines = useRef<HTMLPreElement>(null);
  const inputs = attempt?.inputs ?? [];
  useLayoutEffect(() => lines.current?.scrollTo({ top: lines.current.scrollHeight }), [inputs.length]);
  function save(): void {
    const link = document.createElement('a');
    link.href = `data:text/plain,${encodeURIComponent(formatInputs(inputs))}`;
    link.download = 'inputs.txt';
    link.click();
  }
  const cut = inputs.length > SHOWN_INPUTS ? `, of which these are the last ${SHOWN_INPUTS}` : '';
  return (
    <Card>
      <div class="row spread">
        <h2>Input log</h2>
        <button type="button" disabled={inputs.length === 0} onClick={save}>
          Save inputs.txt
        </button>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre ref={lines} id="inputs" tabIndex={0}>
        {formatInputs(inputs.slice(-SHOWN_INPUTS))}
      </pre>
      <p class="muted" id="terms">
        {attempt
          ? `${count(inputs.length, 'input')}${cut}. Seed ${attempt.terms.seed} at ${formatPace(attempt.pace)}.`
          : 'Each line is a tick and an action. With the seed, that is all that a replay needs.'}
      </p>
    </Card>
  );
}

/** A game to try in the page. Nothing is recorded. */
export function Practice({ game, exhibit: { brief, limitTicks } }: { game: Game<unknown>; exhibit: Exhibit }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [form, setForm] = useState({ mode: 'clock', n: '60', seed: '' });
  const [attempt, setAttempt] = useState<Attempt>();
  const [, moved] = useReducer((moves: number) => moves + 1, 0);
  const pace = tried(() => parsePace(`${form.mode}:${form.n}`));
  const seed = tried(() => form.seed.trim() && parseSeed(form.seed.trim()));
  const tick = attempt?.play.tick;

  function start(): void {
    if (!pace.value || seed.error) return;
    const terms = { seed: seed.value || randomSeed(), pace: pace.value, limitTicks };
    setAttempt(new Attempt(game, terms, () => moved(undefined)));
  }
  useEffect(() => {
    if (attempt?.pace.mode !== 'clock') return;
    let frame = requestAnimationFrame(function keepTime() {
      attempt.keepTime();
      if (!attempt.isOver) frame = requestAnimationFrame(keepTime);
    });
    return () => cancelAnimationFrame(frame);
  }, [attempt]);
  useLayoutEffect(() => {
    if (attempt && canvas.current) paintFrame(canvas.current, attempt.play.frame());
  }, [attempt, tick]);

  const shownPace = attempt && !attempt.isOver ? attempt.pace : pace.value;
  const cover = (
    <>
      <strong>Try it</strong>
      <p>This is practice. It runs in your browser, and nothing is recorded or sent.</p>
      <NextStep onClick={start}>Start</NextStep>
    </>
  );
  return (
    <div class="playing">
      <Screen
        {...{ canvas, tick }}
        clock={<TickCount {...{ tick, limitTicks }} />}
        size={{ width: WIDTH, height: HEIGHT }}
        game={attempt?.isOver ? undefined : attempt}
        cover={!attempt && cover}
      >
        <span role="status">{attempt?.isOver && <ResultBadge outcome={attempt.play.outcome} score={null} />}</span>
        {attempt?.isOver && <NextStep onClick={start}>Play again</NextStep>}
        {attempt?.isOver === false && (
          <button type="button" onClick={start}>
            Start again
          </button>
        )}
      </Screen>
      <aside>
        <Card>
          <h2>Brief</h2>
          <p>{brief}</p>
          <div class="terms-form">
            <Field label="Pace">
              <select
                value={form.mode}
                onChange={({ currentTarget: { value: mode } }) =>
                  setForm({ ...form, mode, n: mode === 'clock' ? '60' : '3' })
                }
              >
                <option value="clock">On a clock</option>
                <option value="ticks">In turns</option>
              </select>
            </Field>
            <Field
              label={form.mode === 'clock' ? 'Ticks a second' : 'Ticks a turn'}
              error={pace.error && 'From 1 to 60.'}
            >
              <input
                type="number"
                min={1}
                max={60}
                value={form.n}
                aria-invalid={Boolean(pace.error)}
                onInput={({ currentTarget }) => setForm({ ...form, n: currentTarget.value })}
              />
            </Field>
            <Field label="Seed" error={seed.error}>
              <input
                inputMode="numeric"
                placeholder="A new one each time"
                value={form.seed}
                aria-invalid={Boolean(seed.error)}
                onInput={({ currentTarget }) => setForm({ ...form, seed: currentTarget.value })}
              />
            </Field>
          </div>
          {shownPace && <HowToPlay pace={shownPace} />}
        </Card>
        <InputLog attempt={attempt} />
      </aside>
    </div>
  );
}
