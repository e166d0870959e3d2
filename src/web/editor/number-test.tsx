import type { NumberCondition } from '../../model/generated/rubric-video.js';
import { IconButton, NumberField, SelectField } from './inputs.js';

const WORDS = { atLeast: 'at least', above: 'above', equals: 'exactly', below: 'below', atMost: 'at most' };
type Comparison = keyof typeof WORDS;
const COMPARISONS = Object.keys(WORDS) as Comparison[];

const comparisonsIn = (test: NumberCondition) => Object.keys(test).filter((key): key is Comparison => key in WORDS);

/** Lists and logic, which only the file can say, are kept and shown as they are. */
function otherParts(test: NumberCondition): string[] {
  return Object.entries(test).flatMap(([key, value]) => (key in WORDS ? [] : `${key} ${JSON.stringify(value)}`));
}

export function describeTest(test: NumberCondition): string {
  return [...comparisonsIn(test).map((key) => `${WORDS[key]} ${test[key]}`), ...otherParts(test)].join(' and ');
}

export function NumberTest({ test, onTest }: { test: NumberCondition; onTest(test: NumberCondition): void }) {
  const used = comparisonsIn(test);
  const free = COMPARISONS.findLast((key) => !used.includes(key));
  const replaced = (old: Comparison, by: Comparison[]) =>
    Object.fromEntries(
      Object.entries(test).flatMap(([key, value]) => (key === old ? by : [key]).map((each) => [each, value])),
    );
  return (
    <>
      {used.map((key, n) => (
        <div key={n} class="fields">
          <SelectField
            label={n === 0 ? 'It must be' : 'And'}
            value={key}
            options={COMPARISONS.filter((each) => each === key || !used.includes(each)).map((each) => [
              each,
              WORDS[each],
            ])}
            onValue={(other) => onTest(replaced(key, [other]))}
          />
          <NumberField
            label="Number, or time as 1:30"
            value={test[key] ?? 0}
            onValue={(value) => onTest({ ...test, [key]: value })}
          />
          {Object.keys(test).length > 1 && (
            <IconButton icon="remove" label={`Remove "${WORDS[key]}"`} onClick={() => onTest(replaced(key, []))} />
          )}
        </div>
      ))}
      {otherParts(test).map((part) => (
        <code key={part}>{part}</code>
      ))}
      {free && used.length < 2 && (
        <button type="button" class="link" onClick={() => onTest({ ...test, [free]: (used[0] && test[used[0]]) ?? 0 })}>
          Add a bound
        </button>
      )}
    </>
  );
}
