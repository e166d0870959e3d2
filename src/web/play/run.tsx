import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { formatPace } from '../../model/pace.js';
import { count } from '../../model/wording.js';
import { GALLERY } from '../gallery/paths.js';
import { Card, PageHeading, Shell } from '../ui/layout.js';
import { Badge, Name, Notice } from '../ui/text.js';
import { TickCount, TimeLeft } from './clock.js';
import type { Reach } from './hands.js';
import type { View } from './protocol.js';
import { ResultBadge } from './result.js';
import { HowToPlay, NextStep, Screen } from './screen.js';
import { useRun } from './use-run.js';

const USUAL_SCREEN = { width: 640, height: 480 };

type Run = ReturnType<typeof useRun>;

/** A trial keeps what it has earned, and any other game scores 0. */
function GiveUp({ isTrial, onConfirm }: { isTrial: boolean; onConfirm(): void }) {
  const [label, question] = isTrial ? ['Finish', 'End this trial now?'] : ['Give up', 'Give up and score 0?'];
  const [isAsking, setAsking] = useState(false);
  return (
    <button
      type="button"
      class={isAsking ? 'bad' : undefined}
      onClick={() => (isAsking ? onConfirm() : setAsking(true))}
      onBlur={() => setAsking(false)}
    >
      {isAsking ? question : label}
    </button>
  );
}

function Games({ run: { games }, at, stage }: View) {
  const list = useRef<HTMLOListElement>(null);
  const played = games.filter(({ result }) => result).length;
  useEffect(() => {
    const row = list.current?.children[at];
    if (row instanceof HTMLElement) list.current?.scrollTo({ top: row.offsetTop - 3 * row.offsetHeight });
  }, [at]);
  return (
    <Card>
      <h2>
        This run{' '}
        <span class="muted">
          {played} of {games.length} played
        </span>
      </h2>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <ol ref={list} class="games" tabIndex={0} aria-label="Games">
        {games.map(({ name, result }, place) => (
          <li key={place} aria-current={place === at && stage !== 'done' ? 'step' : undefined}>
            <Name>{name}</Name>
            {result && <ResultBadge {...result} />}
          </li>
        ))}
      </ol>
    </Card>
  );
}

function coverOf({ closed, send, tick }: Run, { stage, run, at }: View) {
  if (stage === 'done' && tick !== undefined) return undefined;
  if (stage === 'done') return <strong>That was the last game</strong>;
  if (closed === 'replaced') {
    return (
      <>
        <strong>This run is open in another tab</strong>
        <button type="button" class="primary" onClick={() => location.reload()}>
          Play here
        </button>
      </>
    );
  }
  if (closed) {
    return (
      <>
        <strong role="alert">tickproof has stopped</strong>
        <p>What you played is kept. Its terminal says how to go on.</p>
      </>
    );
  }
  if (stage === 'loading') return <p>Getting the game ready.</p>;
  if (run.games[at]?.result?.outcome === 'not-started') return <p>The game did not start. The terminal says why.</p>;
  if (stage !== 'ready') return undefined;
  return (
    <>
      <strong>Ready?</strong>
      <p>Read the brief first. You have one attempt{run.pace.mode === 'clock' && ', and the clock starts at once'}.</p>
      <NextStep key={at} onClick={() => send({ type: 'start' })}>
        Start
      </NextStep>
    </>
  );
}

function clockOf({ tick, closed }: Run, { brief, stage, startedAt = 0 }: View) {
  if (!brief?.trial) return <TickCount tick={tick} limitTicks={brief?.limitTicks} />;
  return stage === 'playing' && !closed && <TimeLeft endsAt={startedAt + 1000 * brief.trial.secondsLeft} />;
}

function Sealed({ run: { games } }: View) {
  const having = (outcome: string) => games.filter(({ result }) => result?.outcome === outcome).length;
  const isJudged = having('played') + having('finished') + having('not-started') === 0;
  const wins = isJudged ? ` You won ${having('won')} of ${count(games.length, 'game')}.` : '';
  return (
    <Notice tone="good" role="status" title={`The run is sealed.${wins}`}>
      <code>tickproof verify</code> gives it a score sheet. You can close this tab.
    </Notice>
  );
}

export function RunPage() {
  const canvas = useRef<HTMLCanvasElement>(null);
  const link = useRun(canvas);
  const { view, tick, closed, send } = link;
  const isLive = view?.stage === 'playing' && !closed;
  const game = useMemo((): Reach | undefined => {
    if (!isLive || !view.brief) return undefined;
    const act = (actions: string[]) => send({ type: 'act', actions });
    return { ...view.brief, pace: view.run.pace, act, turn: () => send({ type: 'turn' }) };
  }, [isLive, view?.at]);

  if (!view) {
    return (
      <Shell>
        <PageHeading title="Play" about={closed ? 'tickproof has stopped.' : 'Opening the run.'} />
      </Shell>
    );
  }
  const { run, at, stage, brief } = view;
  const { name = '', result } = run.games[at] ?? {};
  // A click that strays onto a link must not leave a game that is running.
  const hasLinks = run.hasGallery && !closed && !isLive;
  const links = [
    { label: 'Your run', href: './', current: true },
    { label: 'Gallery', href: GALLERY },
  ];
  const eyebrow = `Game ${at + 1} of ${run.games.length} · ${run.rubric} · ${formatPace(run.pace)}`;
  return (
    <Shell links={hasLinks ? links : []}>
      <PageHeading eyebrow={eyebrow} title={<Name>{name}</Name>}>
        <Name>{run.player}</Name>
        <Badge tone="accent">human baseline</Badge>
      </PageHeading>
      <div class="playing" data-stage={stage}>
        <Screen
          {...{ canvas, game, tick }}
          size={brief?.screen ?? USUAL_SCREEN}
          clock={clockOf(link, view)}
          cover={coverOf(link, view)}
        >
          {isLive && <GiveUp isTrial={Boolean(brief?.trial)} onConfirm={() => send({ type: 'give-up' })} />}
          <span role="status">
            {stage === 'sealing' && !closed && 'Sealing the episode.'}
            {result && <ResultBadge {...result} />}
          </span>
          {stage === 'ended' && !closed && <NextStep onClick={() => send({ type: 'next' })}>Next game</NextStep>}
        </Screen>
        <aside>
          {stage === 'done' ? (
            <Sealed {...view} />
          ) : (
            <Card>
              <h2>Brief</h2>
              <p class="brief">{brief?.instructions}</p>
              {brief?.actions?.map((action, digit) => (
                <p key={digit}>
                  <kbd>{digit}</kbd> {action}
                </p>
              ))}
              <HowToPlay pace={run.pace} keys={brief?.keys} trial={brief?.trial} />
            </Card>
          )}
          <Games {...view} />
        </aside>
      </div>
    </Shell>
  );
}
