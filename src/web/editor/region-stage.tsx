import { toPixels, toRegion } from '../../model/region.js';
import { Badge, Name } from '../ui/text.js';
import { drawRegion, type Editing } from './actions.js';
import { Advice } from './advice.js';
import { callOnce } from './call.js';
import { type Focus, isDrawn, screenOf, targetOf } from './edits.js';
import { Canvas, Crop, useScreenshot } from './pictures.js';
import { RegionBox } from './region-box.js';
import { useAnswer } from './use-answer.js';

type Target = NonNullable<ReturnType<typeof targetOf>>;

function describe({ draft: { rules } }: Editing, focus: Focus): [title: string, advice: string] {
  if ('rung' in focus)
    return [
      `What "${rules.ladder[focus.rung]?.name}" reads`,
      'Drag a box round one line. Leave room for the longest that it will hold.',
    ];
  if (focus.sample !== undefined)
    return [`Digits of "${focus.screen}"`, 'Drag a box round a number, and type it as it is written.'];
  if (screenOf(rules, focus.screen)?.result === 'progress')
    return [`The label of "${focus.screen}"`, "Drag a box round the counter's label or icon, and leave out its value."];
  return [`The header of "${focus.screen}"`, 'Drag a box round words or a picture that only this screen shows.'];
}

function Reading({ editing, focus, target: { holder, like } }: { editing: Editing; focus: Focus; target: Target }) {
  const { answer, refusal, isCurrent } = useAnswer(
    'read',
    { from: { like }, region: holder.region },
    { ask: callOnce },
  );
  if (refusal) return <span class="bad">{refusal.message}</span>;
  if (!answer || !isCurrent) return <span class="muted">Reading…</span>;
  const { text, isClear, number } = answer;
  const use = () => editing.draft.changeRules((rules) => Object.assign(targetOf(rules, focus)?.holder ?? {}, { text }));
  const isPicture = holder.text === undefined && !holder.number;
  return (
    <>
      <strong>{text ? <Name>{text}</Name> : 'No words'}</strong>
      {text && <Badge tone={isClear ? 'good' : 'warn'}>{isClear ? 'read clearly' : 'hard to read'}</Badge>}
      {holder.number && (
        <Badge tone={number === undefined ? 'warn' : 'accent'}>
          {number === undefined ? 'no number' : `as a number, ${number}`}
        </Badge>
      )}
      {isPicture && <Badge tone="accent">matched as a picture</Badge>}
      {text && holder.text !== undefined && holder.text !== text && (
        <button type="button" class="small" onClick={use}>
          Use these words
        </button>
      )}
    </>
  );
}

/** A screenshot, with the region in focus to drag, and what is read there. */
export function RegionStage({ editing, focus, target }: { editing: Editing; focus: Focus; target: Target }) {
  const {
    holder: { region },
    like,
  } = target;
  const { answer: picture, refusal } = useScreenshot(like);
  const [title, advice] = describe(editing, focus);
  const pixels = picture && isDrawn(region) && toPixels(toRegion(region), picture);
  return (
    <section class="card stage" aria-label="Screenshot">
      <div class="bar">
        <h2>
          <Name>{title}</Name>
        </h2>
        <span class="muted grows">
          <Name>{like}</Name>
        </span>
        <button type="button" onClick={() => editing.setFocus(null)}>
          Back to the recording
        </button>
      </div>
      <div class="screen">
        {picture && (
          <Canvas picture={picture} alt={`The screenshot ${like}`}>
            <RegionBox
              size={picture}
              region={region}
              label={title}
              onRegion={(next) => drawRegion(editing, focus, next)}
            />
          </Canvas>
        )}
        {refusal && (
          <Advice
            refusal={{ ...refusal, hint: 'Find the screen in a recording, and press "Retake from this frame".' }}
          />
        )}
      </div>
      <div class="bar readout">
        {pixels && <Crop like={like} region={region} />}
        <div class="grows">
          <div class="row" role="status" aria-label="Reading">
            {pixels ? <Reading editing={editing} focus={focus} target={target} /> : <strong>{advice}</strong>}
          </div>
          <small class="muted">
            {pixels && `${pixels.width} × ${pixels.height} pixels at ${pixels.left}, ${pixels.top}. `}
            Arrow keys move the box, and with Shift they resize it.
          </small>
        </div>
      </div>
    </section>
  );
}
