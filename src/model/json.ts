import { createRequire } from 'node:module';
import { EvidenceError, messageOf } from './errors.js';
import { LIMITS } from './limits.js';

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

interface SchemaError {
  instancePath: string;
  keyword: string;
  message?: string;
  propertyName?: string;
  params: Record<string, unknown>;
}

/** A validator compiled from one of `schemas/`. */
export interface Validator<T> {
  (value: unknown): value is T;
  errors?: SchemaError[] | null;
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** @throws EvidenceError when the bytes are not UTF-8. */
export function decodeText(bytes: Uint8Array, file: string): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw new EvidenceError('malformed', `${file} is not UTF-8 text. Save it with the UTF-8 encoding.`, { file });
  }
}

/**
 * Parses JSON and checks it against its schema. `line` places it within a file of JSON lines.
 * @throws EvidenceError, naming the file and the cause.
 */
export function parseJson<T>(
  source: Uint8Array | string,
  validate: Validator<T>,
  file: string,
  line?: number,
  nesting?: number,
): T {
  const text = typeof source === 'string' ? source : decodeText(source, file);
  if (hasMoreValues(text, LIMITS.jsonValues)) {
    throw new EvidenceError('too-large', `${where(file, line)} has more than ${LIMITS.jsonValues} values.`, { file });
  }
  return parseJsonText(text, validate, file, line, nesting);
}

/** As `parseJson`, for a caller that has its own limit on the number of values. */
export function parseJsonText<T>(
  text: string,
  validate: Validator<T>,
  file: string,
  line?: number,
  nesting?: number,
): T {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    const cause = text.trim() === '' ? 'it is empty' : syntaxCause(text, line !== undefined);
    throw new EvidenceError('malformed', `${where(file, line)} is not valid JSON: ${cause}.`, { file });
  }
  return conform(value, validate, file, line, nesting);
}

/** @throws EvidenceError when the value does not fit its schema. */
export function conform<T>(
  value: unknown,
  validate: Validator<T>,
  file: string,
  line?: number,
  nesting: number = LIMITS.nesting,
): T {
  if (nestsDeeper(value, nesting)) {
    throw new EvidenceError('too-large', `${where(file, line)} nests more than ${nesting} levels deep.`, {
      file,
    });
  }
  if (validate(value)) return value;
  throw new EvidenceError('malformed', `${where(file, line)}: ${schemaCause(validate.errors?.[0])}.`, { file });
}

/** JSON as tickproof writes it to files. */
export function formatJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

function where(file: string, line: number | undefined): string {
  return line === undefined ? file : `${file}, line ${line}`;
}

/** A parsed value takes many times the room of its text, so they are counted first, by the marks that begin them. */
export function hasMoreValues(text: string, most: number, marks = ',[{'): boolean {
  if (text.length <= most) return false;
  let count = 0;
  for (const mark of marks) {
    for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1)) if (++count > most) return true;
  }
  return false;
}

function nestsDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  for (const child of Array.isArray(value) ? value : Object.values(value)) {
    if (nestsDeeper(child, levels - 1)) return true;
  }
  return false;
}

/** Loaded only when it is needed, since JSON.parse is several times faster. */
export function losslessJson(): typeof import('lossless-json') {
  return createRequire(import.meta.url)('lossless-json');
}

/** V8's messages change between versions, which a sheet may not, and some have no position. */
function syntaxCause(text: string, isOneLine: boolean): string {
  const hint = 'look for a trailing comma, a comment, NaN, a missing bracket or quotes that are not "straight"';
  try {
    losslessJson().parse(text, null, { onDuplicateKey: () => undefined });
  } catch (error) {
    const position = /at position (\d+)$/.exec(messageOf(error))?.[1];
    const lines = text.slice(0, Number(position)).split('\n');
    if (position)
      return `at ${isOneLine ? '' : `line ${lines.length}, `}column ${(lines.at(-1)?.length ?? 0) + 1}, ${hint}`;
  }
  return hint;
}

function schemaCause(error: SchemaError | undefined): string {
  if (!error) return 'it does not fit its schema';
  const { params, keyword } = error;
  const field = error.instancePath.slice(1).replaceAll('/', '.') || 'the top level';
  if (error.propertyName !== undefined) return `${field} may not have an entry named "${error.propertyName}"`;
  if (keyword === 'additionalProperties') return `${field} has an unknown field, "${params.additionalProperty}"`;
  if (keyword === 'type') return `${field} must be ${[params.type].flat().join(' or ')}`;
  if (keyword === 'const') return `${field} must be ${JSON.stringify(params.allowedValue)}`;
  if (keyword === 'enum') return `${field} must be one of ${JSON.stringify(params.allowedValues)}`;
  if (keyword === 'discriminator') return `${field} has an unknown "${params.tag}"`;
  return `${field} ${error.message}`;
}
