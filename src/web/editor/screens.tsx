import { Badge, Name } from '../ui/text.js';
import { type Editing, readInto, retakeScreen, takeDigits } from './actions.js';
import { removeScreen, renameScreen, type Screen, screenOf } from './edits.js';
import { IconButton, nameFault, Segments, SelectField, TextField, WorkButton } from './inputs.js';
import { Crop } from './pictures.js';
import { SEEN_AS } from './sightings.js';

interface ScreenProps {
  editing: Editing;
  name: string;
  screen: Screen;
}

const RESULTS = [
  ['win', 'A win'],
  ['loss', 'A loss'],
  ['progress', 'A counter'],
] as const;

function changeScreen({ editing, name }: ScreenProps, edit: (screen: Screen) => void, step?: string): void {
  editing.draft.changeRules((rules) => {
    const screen = screenOf(rules, name);
    if (screen) edit(screen);
  }, step && `${step} of screen ${name}`);
}

function Samples(props: ScreenProps) {
  const { editing, name, screen } = props;
  function remove(sample: number): void {
    changeScreen(props, (own) => {
      own.digits?.splice(sample, 1);
      if (own.digits?.length === 0) delete own.digits;
    });
    editing.setFocus({ screen: name });
  }
  return (
    <>
      {screen.digits?.map(({ like, region, text }, sample) => (
        <div key={sample} class="fields sample">
          <button
            type="button"
            class="thumb"
            aria-label={`Draw sample ${sample + 1}`}
            onClick={() => editing.setFocus({ screen: name, sample })}
          >
            <Crop like={like} region={region} />
          </button>
          <TextField
            label={`Sample ${sample + 1} shows`}
            value={text}
            faultOf={(typed) => !/^[\d.,:%/ -]{0,40}$/.test(typed) && 'Use digits, spaces and . , : % / -'}
            onValue={(typed) =>
              changeScreen(
                props,
                ({ digits }) => Object.assign(digits?.[sample] ?? {}, { text: typed }),
                `sample ${sample}`,
              )
            }
          />
          <IconButton icon="remove" label={`Remove sample ${sample + 1}`} onClick={() => remove(sample)} />
        </div>
      ))}
    </>
  );
}

function ScreenFields(props: ScreenProps) {
  const { editing, name, screen } = props;
  const { draft, moment, setFocus } = editing;
  const readsNumber = draft.rules.ladder.some((rung) => rung.screen === name && rung.reads?.number);

  function rename(to: string): void {
    draft.changeRules((rules) => renameScreen(rules, name, to));
    if (editing.focus && 'screen' in editing.focus && editing.focus.screen === name) setFocus({ screen: to });
  }

  function matchBy(byWords: boolean): void {
    changeScreen(props, (own) => (byWords ? Object.assign(own, { text: '' }) : delete own.text));
    if (byWords) readInto(editing, { screen: name }, screen.like, screen.region);
  }

  return (
    <div class="details">
      <div class="fields">
        <TextField
          label="Name"
          value={name}
          when="leaving"
          faultOf={nameFault(Object.keys(draft.rules.screens))}
          onValue={rename}
        />
        <SelectField
          label="It means"
          value={screen.result}
          options={RESULTS}
          onValue={(result) => changeScreen(props, (own) => Object.assign(own, { result }))}
        />
      </div>
      <div class="fields">
        <Segments
          label="Match by"
          value={screen.text !== undefined}
          options={[
            [true, 'Words'],
            [false, 'Picture'],
          ]}
          onValue={matchBy}
        />
        {screen.text !== undefined && (
          <TextField
            label="Its words"
            value={screen.text}
            onValue={(text) => changeScreen(props, (own) => Object.assign(own, { text }), 'text')}
          />
        )}
      </div>
      <Samples {...props} />
      <div class="row">
        <WorkButton class="small" disabled={!moment} onWork={() => retakeScreen(editing, name)}>
          Retake from this frame
        </WorkButton>
        {readsNumber && (
          <WorkButton class="small" disabled={!moment} onWork={() => takeDigits(editing, name)}>
            Sample digits
          </WorkButton>
        )}
      </div>
    </div>
  );
}

export function Screens({ editing, open }: { editing: Editing; open: string | undefined }) {
  const { draft, setFocus } = editing;
  const screens = Object.entries(draft.rules.screens);
  return (
    <section class="card panel" aria-label="Screens">
      <div class="bar">
        <h2>Screens</h2>
      </div>
      {screens.length === 0 && (
        <p class="muted">A screen is a frame that means something: a win, a loss, or a counter that stays in view.</p>
      )}
      <ul>
        {screens.map(([name, screen], n) => (
          <li key={n} class={name === open ? 'item open' : 'item'} aria-label={`Screen ${name}`}>
            <div class="head">
              <button
                type="button"
                class="summary"
                aria-expanded={name === open}
                onClick={() => setFocus({ screen: name })}
              >
                <Crop like={screen.like} region={screen.region} />
                <span class="grows">
                  <strong>
                    <Name>{name}</Name>
                  </strong>
                  <small class="muted">
                    {screen.text === undefined ? 'By its picture' : <Name>{screen.text || 'No words yet'}</Name>}
                  </small>
                </span>
                <Badge tone={SEEN_AS[screen.result][1]}>{SEEN_AS[screen.result][0]}</Badge>
              </button>
              <IconButton
                icon="remove"
                label={`Remove ${name}, and its rungs`}
                onClick={() => draft.changeRules((rules) => removeScreen(rules, name))}
              />
            </div>
            {name === open && <ScreenFields editing={editing} name={name} screen={screen} />}
          </li>
        ))}
      </ul>
    </section>
  );
}
