// Turns each schema into a module with its types and a precompiled validator, so that no thread pays for ajv.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';
import { compile } from 'json-schema-to-typescript';
import { sourceNames } from './source-names.js';

export async function compileSchemas(from, to) {
  const names = sourceNames(from).filter((name) => name.endsWith('.schema.json'));
  const load = (name) => JSON.parse(readFileSync(join(from, name), 'utf8'));
  const [strict, dropping] = [false, true].map((removeAdditional) => {
    const ajv = new Ajv({
      code: { source: true, esm: true },
      discriminator: true,
      allowUnionTypes: true,
      removeAdditional,
    });
    for (const name of names) ajv.addSchema(load(name), name);
    return ajv;
  });

  rmSync(to, { recursive: true, force: true });
  mkdirSync(to, { recursive: true });
  for (const name of names) {
    const schema = load(name);
    const options = { cwd: from, format: false, bannerComment: '', ignoreMinAndMaxItems: true };
    const types = await compile(schema, schema.title, options);
    // in-toto has readers ignore unknown fields. They are dropped, so that none is copied onto a sheet.
    const ajv = name === 'statement.schema.json' ? dropping : strict;
    const validator = standalone(ajv, ajv.getSchema(name))
      .replace(/export default \w+;/, '')
      .replace('export const validate =', `export const validate: Validator<${schema.title}> =`);
    const lines = [
      `// @ts-nocheck Generated from schemas/${name}.`,
      "import { createRequire as requireFrom } from 'node:module';",
      "import type { Validator } from '../json.js';",
      validator.includes('require(') ? 'const require = requireFrom(import.meta.url);' : '',
      types,
      validator,
    ];
    writeFileSync(join(to, name.replace('.schema.json', '.ts')), lines.join('\n'));
  }
}
