import { createRequire } from 'node:module';
import type { Validator } from '../model/json.js';
import { packagePath } from './home.js';

/** The loader of what the build made. It is never bundled, so that a thread has only one. */
export const built: typeof import('./load.js') = createRequire(import.meta.url)(packagePath('dist', 'load.cjs'));

/** The build puts this in place of each schema's validator, which is then loaded by its first call. */
export function lateValidator(schema: string): Validator<unknown> {
  let real: Validator<unknown> | undefined;
  const validate: Validator<unknown> = (value): value is unknown => {
    real ??= (built.loadScript(`schemas/${schema}`) as { validate: Validator<unknown> }).validate;
    const isValid = real(value);
    validate.errors = real.errors;
    return isValid;
  };
  return validate;
}
