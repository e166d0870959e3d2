import type { ComponentChildren } from 'preact';
import { linkTo } from '../../model/position.js';
import { CopyButton } from '../ui/copy-button.js';
import { GoTo } from './go-to.js';
import type { Playhead, Transport } from './transport.js';
import type { ViewerData } from './view.js';

const SPEEDS = [0.25, 1, 4, 16];

const ICONS = {
  back: 'M2 1h2v12H2zM12 1v12L5 7z',
  forward: 'M10 1h2v12h-2zM2 1v12l7-6z',
  play: 'M2 0v14l11-7z',
  pause: 'M2 1h4v12H2zM8 1h4v12H8z',
};

export function Icon({ name }: { name: keyof typeof ICONS }) {
  return (
    <svg class="icon" viewBox="0 0 14 14" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

interface ControlsProps {
  view: ViewerData;
  transport: Transport;
  playhead: Playhead;
  onToggle(): void;
  children?: ComponentChildren;
}

export function Controls({ view: { axis, trouble }, transport, playhead, onToggle, children }: ControlsProps) {
  const { position, isPlaying, speed } = playhead;
  const stepButton = (name: 'back' | 'forward', label: string, way: number) => (
    <button type="button" title={label} aria-label={label} onClick={() => transport.step(way)}>
      <Icon name={name} />
    </button>
  );
  return (
    <div class="controls">
      {stepButton('back', 'One frame back', -1)}
      <button type="button" id="play" class="primary" aria-label="Play" aria-pressed={isPlaying} onClick={onToggle}>
        <Icon name={isPlaying ? 'pause' : 'play'} />
      </button>
      {stepButton('forward', 'One frame on', 1)}
      <select
        id="speed"
        aria-label="Speed"
        autocomplete="off"
        value={speed}
        onChange={({ currentTarget: field }) => {
          transport.setSpeed(Number(field.value));
          field.blur();
        }}
      >
        {SPEEDS.map((each) => (
          <option key={each} value={each}>
            {each}×
          </option>
        ))}
      </select>
      <GoTo axis={axis} position={position} onGo={transport.go} />
      {children}
      {trouble !== null && (
        <button type="button" class="bad" onClick={() => transport.go(trouble)}>
          Go to the trouble
        </button>
      )}
      <CopyButton text={() => new URL(linkTo(axis, position), location.href).href}>Copy link</CopyButton>
    </div>
  );
}
