import { countEarlier, linkTo, parseTime, playSpeed, positionAt } from '../../model/position.js';
import { exactTime } from '../../model/wording.js';
import { byId, copyOnClick } from './dom.js';
import { makeTransport, type Transport } from './player.js';
import type { ViewerData } from './view.js';

/** A position as it is typed or linked: a tick, or a time. */
function readPosition({ axis }: ViewerData, text: string, isTime: boolean): number | null {
  if (!isTime) return axis.unit === 'tick' && /^\d+$/.test(text) ? Number(text) : null;
  const milliseconds = parseTime(text);
  return milliseconds === null ? null : positionAt(axis, milliseconds);
}

function linkedPosition(view: ViewerData, url = location.href): number | null {
  const [, kind, text = ''] = /^#(tick|at)=(.*)$/.exec(new URL(url).hash.replace(/%3A/gi, ':')) ?? [];
  return readPosition(view, text, kind === 'at');
}

function keysFor(
  view: ViewerData,
  player: Transport,
  field: HTMLInputElement,
): Record<string, (shift: boolean) => void> {
  const { axis, trouble } = view;
  const jumper = (positions: number[]) => {
    const stops = positions.map((at) => ({ at }));
    return (way: number) => {
      const stop = stops[way > 0 ? countEarlier(stops, player.position + 1) : countEarlier(stops, player.position) - 1];
      if (stop) player.go(stop.at);
    };
  };
  const toInput = jumper(view.inputs.map(([at]) => at + 1));
  const toMark = jumper(view.marks.map(({ at }) => at));
  const arrow = (way: number) => (shift: boolean) =>
    shift ? player.go(player.position + way * playSpeed(axis)) : player.step(way);
  return {
    ' ': player.toggle,
    arrowleft: arrow(-1),
    arrowright: arrow(1),
    home: () => player.go(0),
    end: () => player.go(axis.last),
    '[': () => toInput(-1),
    ']': () => toInput(1),
    p: () => toMark(-1),
    n: () => toMark(1),
    t: () => player.go(trouble ?? view.opensAt),
    g: () => {
      field.focus();
      field.select();
    },
  };
}

/** Starts the player, and ties it to its buttons, the keyboard and the address. */
export function startPlayer(view: ViewerData): void {
  const { axis } = view;
  const field = byId('position', HTMLInputElement);
  const speed = byId('speed', HTMLSelectElement);
  const play = byId('play', HTMLButtonElement);
  let linking: ReturnType<typeof setTimeout> | undefined;
  function onMove(position: number, playing: boolean): void {
    field.value = axis.unit === 'tick' ? `${position}` : exactTime(position);
    field.setCustomValidity('');
    play.ariaPressed = `${playing}`;
    // Browsers limit how often the address may change.
    clearTimeout(linking);
    linking = setTimeout(() => history.replaceState(null, '', linkTo(axis, position)), 150);
  }
  const inputs = view.inputs.map(([at, action]) => ({ at, action }));
  const player = makeTransport(view, inputs, linkedPosition(view) ?? view.opensAt, () => Number(speed.value), onMove);

  play.addEventListener('click', player.toggle);
  byId('back', HTMLButtonElement).addEventListener('click', () => player.step(-1));
  byId('forward', HTMLButtonElement).addEventListener('click', () => player.step(1));
  document.getElementById('trouble')?.addEventListener('click', () => player.go(view.trouble ?? 0));
  copyOnClick(byId('copy-link', HTMLButtonElement), () => new URL(linkTo(axis, player.position), location.href).href);
  speed.addEventListener('change', () => speed.blur());
  field.addEventListener('change', () => {
    const position = readPosition(view, field.value.trim(), axis.unit !== 'tick' || field.value.includes(':'));
    if (position === null)
      return field.setCustomValidity(axis.unit === 'tick' ? 'Give a tick.' : 'Give a time, as H:MM:SS.');
    field.blur();
    player.go(position);
  });
  // By now, a late update from onMove may have replaced the address that the event is about.
  addEventListener('hashchange', ({ newURL }) => player.go(linkedPosition(view, newURL) ?? player.position));
  document.addEventListener('click', ({ target }) => {
    const link = target instanceof Element && target.closest('a[href^="#"]');
    if (!(link instanceof HTMLAnchorElement)) return;
    if (!link.closest('#player')) byId('player', HTMLElement).scrollIntoView({ block: 'nearest' });
    // The address lags while the episode plays, and a link to the same address changes nothing by itself.
    if (link.hash === location.hash) player.go(linkedPosition(view) ?? player.position);
  });

  const keys = new Map(Object.entries(keysFor(view, player, field)));
  document.addEventListener('keydown', (event) => {
    const { target, key, ctrlKey, metaKey, altKey } = event;
    if (key === 'Escape' && target === field) field.blur();
    const typing = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
    const pressing = key === ' ' && target instanceof HTMLButtonElement;
    // On many keyboards the brackets are typed with AltGr or Option.
    const chord = metaKey || ((ctrlKey || altKey) && !'[]'.includes(key));
    const act = typing || pressing || chord ? undefined : keys.get(key.toLowerCase());
    if (!act) return;
    event.preventDefault();
    act(event.shiftKey);
  });
  // After a click, Space should play, and not press that button again.
  document.addEventListener(
    'click',
    ({ target, detail }) => detail > 0 && target instanceof Element && target.closest('button')?.blur(),
  );
}
