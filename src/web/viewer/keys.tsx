import { useLayoutEffect } from 'preact/hooks';
import { countBefore } from '../../model/collections.js';
import { playSpeed } from '../../model/position.js';
import type { Transport } from './transport.js';
import type { ViewerData } from './view.js';

interface KeysProps {
  view: ViewerData;
  transport: Transport;
  onToggle(): void;
}

function actionsFor({ view, transport, onToggle }: KeysProps): Record<string, (shift: boolean) => void> {
  const { axis } = view;
  const { go, now } = transport;
  function jump(stops: number[], way: number): void {
    const { position } = now();
    const stop =
      stops[way > 0 ? countBefore(stops, (at) => at <= position) : countBefore(stops, (at) => at < position) - 1];
    if (stop !== undefined) go(stop);
  }
  const inputs = view.inputs.map(([at]) => at + 1);
  const marks = view.marks.map(({ at }) => at);
  const arrow = (way: number) => (shift: boolean) =>
    shift ? go(now().position + way * playSpeed(axis)) : transport.step(way);
  return {
    ' ': onToggle,
    arrowleft: arrow(-1),
    arrowright: arrow(1),
    home: () => go(0),
    end: () => go(axis.last),
    '[': () => jump(inputs, -1),
    ']': () => jump(inputs, 1),
    p: () => jump(marks, -1),
    n: () => jump(marks, 1),
    t: () => go(view.trouble ?? view.opensAt),
    g: () => document.getElementById('position')?.focus(),
  };
}

function listenToKeys(props: KeysProps): () => void {
  const actions = new Map(Object.entries(actionsFor(props)));
  function onKey(event: KeyboardEvent): void {
    const { target, key, ctrlKey, metaKey, altKey } = event;
    const typing = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
    const pressing = key === ' ' && target instanceof HTMLButtonElement;
    // On many keyboards the brackets are typed with AltGr or Option.
    const chord = metaKey || ((ctrlKey || altKey) && !'[]'.includes(key));
    const act = typing || pressing || chord ? undefined : actions.get(key.toLowerCase());
    if (!act) return;
    event.preventDefault();
    act(event.shiftKey);
  }
  // After a click, Space should play, and not press that button again.
  function onClick({ target, detail }: MouseEvent): void {
    if (detail > 0 && target instanceof Element) target.closest('button')?.blur();
  }
  const stop = new AbortController();
  document.addEventListener('keydown', onKey, { signal: stop.signal });
  document.addEventListener('click', onClick, { signal: stop.signal });
  return () => stop.abort();
}

const LEGEND: [keys: string[], does: string][] = [
  [['Space'], 'play'],
  [['←', '→'], 'step'],
  [['Shift', '←', '→'], 'a second'],
  [['[', ']'], 'input'],
  [['P', 'N'], 'mark'],
  [['T'], 'the trouble'],
  [['Home', 'End'], 'ends'],
  [['G'], 'go to'],
];

/** Works the player from the keyboard, and says how. */
export function Keys(props: KeysProps) {
  useLayoutEffect(() => listenToKeys(props), [props.onToggle]);
  const legend = LEGEND.filter(([[key]]) => key !== 'T' || props.view.trouble !== null);
  return (
    <p class="keys muted">
      {legend.map(([keys, does]) => (
        <span key={does}>
          {keys.map((key) => (
            <kbd key={key}>{key}</kbd>
          ))}
          {does}
        </span>
      ))}
    </p>
  );
}
