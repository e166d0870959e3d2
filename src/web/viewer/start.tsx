import pLimit from 'p-limit';
import type { PositionSpan } from '../../model/position.js';
import { mount } from '../ui/mount.js';
import { followAddress, linkedPosition, revealPlayer } from './address.js';
import { Player } from './player.js';
import { Results } from './results.js';
import { type FrameSource, openSource } from './sources.js';
import { makeTransport, type Transport } from './transport.js';
import { hasPlayer, type ViewerData } from './view.js';

/** Fills the places that `ViewerBody` left for the player and the results. Null where there is nothing to play. */
export function startViewer(view: ViewerData): Transport | null {
  if (!hasPlayer(view)) return null;
  const { axis, tracks } = view;
  const inputs = view.inputs.map(([at, action]) => ({ at, action }));
  const sources = tracks.map((track) => openSource(view, track, inputs));
  const transport = makeTransport(axis, sources, linkedPosition(axis) ?? view.opensAt);
  followAddress(axis, transport);
  mount(<Player view={view} inputs={inputs} transport={transport} />, 'viewer');

  const inTurn = pLimit(1);
  const stills: FrameSource = (at) => inTurn(() => sources[0]?.(at) ?? 'The recording cannot be shown.');
  function play(span: PositionSpan): void {
    revealPlayer();
    transport.play([span], 0);
  }
  mount(<Results view={view} source={stills} onPlay={play} />, 'results');
  return transport;
}
