import { z } from 'zod';
import { Refusal } from './refusal.js';

/** A client's JSON or query, as the schema has it. @throws Refusal */
export function readInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.infer<Schema> {
  const { data, error } = schema.safeParse(input);
  if (!error) return data;
  throw new Refusal('invalid', `The request is wrong: ${z.prettifyError(error).replace(/\s+/g, ' ')}.`);
}
