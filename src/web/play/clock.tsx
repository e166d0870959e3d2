import { useEffect, useState } from 'preact/hooks';

export function minutesAndSeconds(seconds: number): string {
  const whole = Math.max(0, Math.ceil(seconds));
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, '0')}`;
}

export function TickCount({ tick, limitTicks }: { tick: number | undefined; limitTicks: number | undefined }) {
  return (
    <>
      Tick <b id="tick">{tick}</b>
      {limitTicks !== undefined && ` of ${limitTicks}`}
    </>
  );
}

/** It keeps its own time, since a real program sends no picture while its screen is still. */
export function TimeLeft({ endsAt }: { endsAt: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 250);
    return () => clearInterval(timer);
  }, []);
  return (
    <>
      <b id="time-left">{minutesAndSeconds((endsAt - now) / 1000)}</b> left
    </>
  );
}
