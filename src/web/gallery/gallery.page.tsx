import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { mount, pageData } from '../ui/mount.js';
import { Cards } from './cards.js';
import type { Exhibit } from './exhibit.js';
import { startPreviews } from './previews.js';

const previews = startPreviews();

function Preview({ game }: { game: string }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => (canvas.current ? previews.add(canvas.current) : undefined), []);
  return <canvas ref={canvas} data-game={game} />;
}

function PauseButton() {
  const [isMoving, setMoving] = useState(!matchMedia('(prefers-reduced-motion: reduce)').matches);
  previews.setMoving(isMoving);
  return (
    <button type="button" onClick={() => setMoving(!isMoving)}>
      {isMoving ? 'Pause previews' : 'Play previews'}
    </button>
  );
}

const live = { preview: (game: string) => <Preview game={game} />, controls: <PauseButton /> };
mount(<Cards exhibits={pageData<Exhibit[]>()} live={live} />, 'gallery');
