import type { NumberCondition } from '../../model/generated/rubric-video.js';
import { IconButton, NumberField, NumbersField, SelectField } from './inputs.js';
import {
  type Comparison,
  comparisonsIn,
  describeTest,
  joined,
  type Logic,
  logicIn,
  WORDS,
  withComparison,
} from './number-edits.js';

const COMPARISONS = Object.keys(WORDS) as Comparison[];
const LOGICS = [
  ['any', 'any of these'],
  ['all', 'all of these'],
  ['not', 'none of these'],
] as const;

interface TestProps {
  test: NumberCondition;
  onTest(test: NumberCondition): void;
}

function Comparisons({ test, onTest }: TestProps) {
  const used = comparisonsIn(test);
  const free = (['atMost', 'atLeast'] as const).find((key) => !used.includes(key));
  const [first = 0] = used.flatMap((key) => test[key] ?? []);
  return (
    <>
      {used.map((key, n) => {
        const value = test[key] ?? 0;
        const onValue = (next: number | number[]) => onTest({ ...test, [key]: next });
        const choices = COMPARISONS.filter((each) => each === key || !used.includes(each));
        return (
          <div key={n} class="fields">
            <SelectField
              label={n === 0 ? 'It must be' : 'And'}
              value={key}
              options={choices.map((each) => [each, WORDS[each]])}
              onValue={(other) => onTest(withComparison(test, key, other))}
            />
            {Array.isArray(value) ? (
              <NumbersField label="Numbers" value={value} onValue={onValue} />
            ) : (
              <NumberField label="Number, or time as 1:30" value={value} onValue={onValue} />
            )}
            {used.length > 1 && (
              <IconButton
                icon="remove"
                label={`Remove "${WORDS[key]}"`}
                onClick={() => onTest(withComparison(test, key, undefined))}
              />
            )}
          </div>
        );
      })}
      <div class="links">
        {free && (
          <button type="button" class="link" onClick={() => onTest({ ...test, [free]: first })}>
            Add a bound
          </button>
        )}
        <button type="button" class="link" onClick={() => onTest({ any: [test, { equals: first }] })}>
          Join with another test
        </button>
      </div>
    </>
  );
}

function Joined({ logic, parts, onTest }: { logic: Logic; parts: NumberCondition[] } & Pick<TestProps, 'onTest'>) {
  function remove(n: number): void {
    const left = parts.toSpliced(n, 1);
    onTest(left.length === 1 && left[0] ? left[0] : joined(logic, left));
  }
  return (
    <>
      <SelectField
        label="It must pass"
        value={logic}
        options={LOGICS}
        onValue={(other) => onTest(joined(other, parts))}
      />
      {parts.map((part, n) => (
        <fieldset key={n} class="part" aria-label={describeTest(part)}>
          <NumberTest test={part} onTest={(next) => onTest(joined(logic, parts.with(n, next)))} />
          {parts.length > 1 && (
            <button type="button" class="link" onClick={() => remove(n)}>
              Remove this test
            </button>
          )}
        </fieldset>
      ))}
      <button type="button" class="link" onClick={() => onTest(joined(logic, [...parts, { equals: 0 }]))}>
        Add a test
      </button>
    </>
  );
}

export function NumberTest({ test, onTest }: TestProps) {
  const logic = logicIn(test);
  return logic ? <Joined {...logic} onTest={onTest} /> : <Comparisons test={test} onTest={onTest} />;
}
