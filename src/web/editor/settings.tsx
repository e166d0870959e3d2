import { filmedGames, GAME_NAME, removeGame, renameGame } from './edits.js';
import { NumberField, nameFault, TextField } from './inputs.js';
import type { Draft } from './use-draft.js';

export function Settings({ draft: { rubric, game, rules, change, changeRules } }: { draft: Draft }) {
  const gameFault = (text: string) =>
    GAME_NAME.test(text) ? nameFault(Object.keys(rubric.games))(text) : 'Use letters, digits and _ . / -';
  const label = (field: 'name' | 'version') => ({
    value: rubric[field],
    faultOf: nameFault([]),
    onValue: (text: string) => change((work) => Object.assign(work.rubric, { [field]: text }), field),
  });

  function rename(to: string): void {
    change((work) => {
      renameGame(work.rubric, game, to);
      work.game = to;
    });
  }

  const other = filmedGames(rubric).find((each) => each !== game);
  function remove(next: string): void {
    change((work) => {
      removeGame(work.rubric, game);
      work.game = next;
    });
  }

  return (
    <section class="card panel" aria-label="Rules">
      <div class="bar">
        <h2 class="grows">Rules</h2>
        {other !== undefined && (
          <button type="button" class="small" onClick={() => remove(other)}>
            Remove this game
          </button>
        )}
      </div>
      <div class="details">
        <div class="fields">
          <TextField label="Rubric" {...label('name')} />
          <TextField label="Version" {...label('version')} />
          <TextField label="Game" value={game} when="leaving" faultOf={gameFault} onValue={rename} />
        </div>
        <div class="fields">
          <NumberField
            label="Budget, in seconds"
            hint="Nothing later counts."
            value={rules.budgetSeconds}
            least={1}
            onValue={(budgetSeconds) => changeRules((own) => Object.assign(own, { budgetSeconds }), 'budget')}
          />
          <NumberField
            label="Seconds between wins"
            hint="Any sooner is the same win."
            value={rules.playSeconds ?? 1}
            least={1}
            onValue={(playSeconds) => changeRules((own) => Object.assign(own, { playSeconds }), 'play')}
          />
        </div>
      </div>
    </section>
  );
}
