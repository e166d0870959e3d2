import { Canvas } from '../games/canvas.js';
import { textWidth, write } from '../games/font.js';
import { paintPixels } from '../games/pixels.js';
import { BLACK, GREY, HEIGHT, RED, SLATE, WHITE, WIDTH, YELLOW } from '../games/screen.js';
import type { Frame } from '../model/engine.js';
import { UsageError } from '../model/errors.js';
import { around, describePosition, inSpans, type PositionSpan, playSpeed, positionsIn } from '../model/position.js';
import { clip } from '../model/wording.js';
import { writeWholeWith } from '../system/write-whole.js';
import { mp4File } from '../video/write/encoding.js';
import { frameWriter } from '../video/write/frames.js';
import { followInputs, type InputState, nameAction } from '../web/viewer/input-state.js';
import type { Track } from './timeline.js';
import type { AuditData } from './view.js';

/** The height of the caption under each frame. */
const CAPTION = 72;
const MOST_FPS = 60;
const LINE_CHARACTERS = 51;

/** As many as fit on a line, since half an input could be read as another. */
function fitOnLine(actions: string[]): string {
  const lines = actions.map((_, n) => actions.slice(0, n + 1).join(' / '));
  return lines.findLast(({ length }) => length <= LINE_CHARACTERS) ?? clip(lines[0] ?? '', LINE_CHARACTERS - 3, '...');
}

/** Draws the caption with the arcade's own letters, so that the file needs no font. */
function captioner({ timeline, report }: AuditData, track: Track): (position: number, state: InputState) => Frame {
  const { axis, inputs, actionNames, compared } = timeline;
  const canvas = new Canvas();
  const rgb = new Uint8Array(WIDTH * HEIGHT * 3);
  const line = (text: string, row: number, colour: number, x = 12) =>
    write(canvas, text.slice(0, LINE_CHARACTERS).toUpperCase(), x, 6 + row * 22, 2, colour);
  return (position, { held }) => {
    const differs = position === report.firstDivergentTick || inSpans(compared?.different ?? [], position);
    const recent = around(inputs, position, 4, 0).filter(({ at }) => position - at <= playSpeed(axis));
    canvas.redraw(() => {
      canvas.rect(0, 0, WIDTH, CAPTION, BLACK);
      canvas.rect(0, 0, WIDTH, 26, differs ? RED : SLATE);
      line(`${track.name} ${describePosition(axis, position)}${differs ? ' - differs' : ''}`, 0, WHITE);
      line('private audit', 0, differs ? WHITE : GREY, WIDTH - 12 - textWidth('private audit', 2));
      line(fitOnLine(recent.map(({ action }) => nameAction(action, actionNames)).reverse()), 1, WHITE);
      if (held.size > 0) line(`held: ${[...held].join(' / ')}`, 2, YELLOW);
    });
    paintPixels(canvas, rgb);
    return { width: WIDTH, height: CAPTION, rgb };
  };
}

/** Copies a frame into a larger one, `scale` times its size. What does not fit is cut off. */
function paste(into: Frame, frame: Frame, left: number, top: number, scale = 1): void {
  const columns = Math.min(frame.width * scale, into.width - left);
  for (let y = 0; y < Math.min(frame.height * scale, into.height - top); y++) {
    const [from, to] = [Math.floor(y / scale) * frame.width * 3, ((top + y) * into.width + left) * 3];
    if (scale === 1) into.rgb.set(frame.rgb.subarray(from, from + columns * 3), to);
    else if (y % scale > 0) into.rgb.copyWithin(to, to - into.width * 3, to - (into.width - columns) * 3);
    else
      for (let at = 0; at < columns * 3; at++)
        into.rgb[to + at] = frame.rgb[from + Math.floor(at / 3 / scale) * 3 + (at % 3)] ?? 0;
  }
}

/** A ring at the pointer, which is thick and red while a button is down. */
function ring({ width, height, rgb }: Frame, x: number, y: number, down: boolean): void {
  for (let row = Math.max(0, y - 14); row <= Math.min(height - 1, y + 14); row++) {
    for (let column = Math.max(0, x - 14); column <= Math.min(width - 1, x + 14); column++) {
      const distance = Math.hypot(column - x, row - y);
      if (distance <= 14 && distance > (down ? 8 : 12))
        rgb.set(down ? [255, 40, 40] : [255, 210, 63], (row * width + column) * 3);
    }
  }
}

/** Lays out the file's frames after its first picture. */
function composer(data: AuditData, track: Track, first: Frame): (position: number, picture?: Frame) => Frame {
  const scale = Math.max(1, Math.floor(Math.min(WIDTH / first.width, HEIGHT / first.height)));
  const width = Math.max(WIDTH, first.width * scale);
  const tall = first.height * scale;
  const left = (width - first.width * scale) >> 1;
  const caption = captioner(data, track);
  const stateAt = followInputs(data.timeline.inputs);
  return (position, picture) => {
    const frame = { width, height: tall + CAPTION, rgb: new Uint8Array(width * (tall + CAPTION) * 3) };
    const state = stateAt(position);
    const down = [...state.held].some((control) => control.endsWith(' button'));
    if (picture) paste({ ...frame, height: tall }, picture, left, 0, scale);
    if (state.pointer) ring({ ...frame, height: tall }, left + state.pointer.x * scale, state.pointer.y * scale, down);
    paste(frame, caption(position, state), (width - WIDTH) >> 1, tall);
    return frame;
  };
}

/** Writes a span of a track as an MP4, with its name, the time, the latest inputs and the keys held under each frame. */
export function writeTrack(
  path: string,
  data: AuditData,
  track: Track,
  span: PositionSpan,
  onProgress?: (done: number, total: number) => void,
): Promise<void> {
  const { axis } = data.timeline;
  const fps = Math.max(1, Math.min(MOST_FPS, Math.round(playSpeed(axis) / axis.step)));
  const positions = positionsIn(span, playSpeed(axis) / fps);
  return writeWholeWith(path, async (partial) => {
    const { target, options } = mp4File(partial);
    const writer = frameWriter({ target, options: [...options, '-metadata', `comment=${data.report.private}`] }, fps);
    let compose: ReturnType<typeof composer> | undefined;
    let done = 0;
    try {
      await track.read(positions, async (picture) => {
        compose ??= composer(data, track, picture);
        // Where the track has no frame, the picture is black and keeps time.
        for (let at = positions[done]; at !== undefined && at < picture.until; at = positions[++done]) {
          await writer.write(compose(at, at >= picture.at ? picture : undefined));
          onProgress?.(done + 1, positions.length);
        }
      });
      if (!compose)
        throw new UsageError(`There is no ${track.name} frame there to make a film of.`, { code: 'not-found' });
      await writer.close();
    } finally {
      writer.kill();
    }
  });
}
