import type { ComponentChildren, RefObject } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Pace } from '../../model/pace.js';
import { count } from '../../model/wording.js';
import { minutesAndSeconds } from './clock.js';
import { Hands, type Reach } from './hands.js';

/** Long enough that the last clicks and keys of one game do not start the next. */
const ARMING_MS = 600;

function describePace({ mode, n }: Pace): string {
  return mode === 'clock'
    ? `The game moves ${count(n, 'tick')} a second, and never waits for you.`
    : `The game stands still until you let a turn pass, and then moves ${count(n, 'tick')}.`;
}

/** The one thing to do next. It takes the keyboard, so that Enter does it. */
export function NextStep({ onClick, children }: { onClick(): void; children: string }) {
  const button = useRef<HTMLButtonElement>(null);
  const [isArmed, setArmed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), ARMING_MS);
    return () => clearTimeout(timer);
  }, []);
  useLayoutEffect(() => {
    const isFillingIn = document.activeElement?.matches('input, select');
    if (isArmed && !isFillingIn) button.current?.focus({ preventScroll: true });
  }, [isArmed]);
  return (
    <button ref={button} type="button" class="primary" disabled={!isArmed} onClick={onClick}>
      {children}
    </button>
  );
}

function TurnControls({ hands }: { hands: Hands }) {
  const [pressTakesTurn, setPressTakesTurn] = useState(true);
  hands.pressTakesTurn = pressTakesTurn;
  return (
    <>
      <button
        type="button"
        // The game keeps the keyboard, and so the keys that are held.
        onMouseDown={(event) => event.preventDefault()}
        onPointerDown={() => hands.startTurns()}
        onPointerUp={() => hands.stopTurns()}
        onPointerLeave={() => hands.stopTurns()}
        onClick={({ detail: clicks }) => clicks === 0 && hands.turn()}
      >
        Next turn <kbd>F1</kbd>
      </button>
      <label>
        <input type="checkbox" checked={pressTakesTurn} onChange={() => setPressTakesTurn(!pressTakesTurn)} /> A press
        takes a turn
      </label>
    </>
  );
}

interface ScreenProps {
  /** Its owner paints it. */
  canvas: RefObject<HTMLCanvasElement | null>;
  size: Reach['screen'];
  /** The game, for as long as it takes inputs. It must stay the same object. */
  game: Reach | undefined;
  tick: number | undefined;
  /** How far the game has come. */
  clock: ComponentChildren;
  /** What lies over the picture. */
  cover?: ComponentChildren;
  /** What stands at the end of the bar below it. */
  children?: ComponentChildren;
}

/** A game's picture, which takes the keyboard and the pointer. */
export function Screen({ canvas, size, game, tick, clock, cover, children }: ScreenProps) {
  const [hands, setHands] = useState<Hands>();
  const [hasKeyboard, setHasKeyboard] = useState(false);
  const focus = () => canvas.current?.focus({ preventScroll: true });
  useLayoutEffect(() => {
    const made = game && canvas.current ? new Hands(canvas.current, game) : undefined;
    setHands(made);
    if (made) focus();
    return () => made?.stop();
  }, [game]);
  useLayoutEffect(() => hands?.ticked(), [tick]);

  function lock(): void {
    focus();
    // A browser refuses for a moment after Esc, and the button is still there to try again.
    canvas.current?.requestPointerLock()?.catch(() => {});
  }

  return (
    <div class="card console" style={{ '--ratio': size.width / size.height }}>
      <div class="glass">
        {/* biome-ignore lint/a11y/noInteractiveElementToNoninteractiveRole: a screen reader must pass every key on */}
        <canvas
          ref={canvas}
          {...size}
          role="application"
          aria-label="The game"
          tabIndex={game ? 0 : -1}
          onFocus={() => setHasKeyboard(true)}
          onBlur={() => setHasKeyboard(false)}
        />
        {cover && <div class="cover">{cover}</div>}
        {hands && !hasKeyboard && <p class="unfocused">Click the game to give it the keyboard.</p>}
      </div>
      <div class="bar">
        <span class="tick muted">{tick === undefined ? 'No clock is running.' : clock}</span>
        {hands && game?.pace.mode === 'ticks' && <TurnControls hands={hands} />}
        {game?.keys === null && (
          <button type="button" onClick={lock}>
            Lock the pointer
          </button>
        )}
        <div class="row">{children}</div>
      </div>
    </div>
  );
}

/** How to play at a pace, with the keys that a game has. */
export function HowToPlay({ pace, keys, trial }: Pick<Reach, 'pace'> & Partial<Pick<Reach, 'keys' | 'trial'>>) {
  return (
    <>
      <p class="muted">
        {trial
          ? `You have ${minutesAndSeconds(trial.secondsLeft)}, and the game never waits for you.`
          : describePace(pace)}
        {pace.mode === 'ticks' && (
          <>
            {' '}
            Press <kbd>F1</kbd>
            {keys !== null && [' or ', <kbd key="period">.</kbd>]} for one turn, or hold it for more.
          </>
        )}
      </p>
      {keys === null && (
        <p class="muted">
          The game gets every key, until <kbd>Ctrl</kbd> + <kbd>Alt</kbd>. If it turns its view with the mouse, lock the
          pointer. <kbd>Esc</kbd> frees it.
        </p>
      )}
    </>
  );
}
