// What the league holds a player's requests and messages to.
import { z } from 'zod';
import { type AttemptRequest, PLAYER_FAULTS, type PlayerMessage } from '../../record/league/protocol.js';

const LABEL = z.string().regex(/^\P{Cs}{1,300}$/u);

export const ATTEMPT_REQUEST = z.strictObject({
  token: z.string().regex(/^[0-9a-f]{32}$/),
  agent: z.strictObject({
    name: LABEL,
    model: LABEL.optional(),
    harness: LABEL.optional(),
    hardware: LABEL.optional(),
  }),
  rubric: LABEL.optional(),
  pace: z.string().max(20).optional(),
  timing: z.enum(['responses', 'episode']).default('responses'),
  origin: z.enum(['live', 'human']).default('live'),
}) satisfies z.ZodType<AttemptRequest>;

/** A sealed cause may not be empty. */
const CAUSE = z
  .string()
  .optional()
  .transform((cause) => cause?.trim() || 'It gave no cause.');

const ACTIONS = z.array(z.string());

export const PLAYER_MESSAGE = z.discriminatedUnion('type', [
  z.object({ type: z.literal('start'), pictures: z.enum(['whole', 'changes']).default('whole') }),
  z.object({ type: z.literal('reply'), nonce: z.string(), actions: ACTIONS.optional(), action: z.int().optional() }),
  z.object({ type: z.literal('act'), actions: ACTIONS }),
  z.object({ type: z.enum(['advance', 'observe', 'watch', 'finish']) }),
  z.object({ type: z.enum(['fail', 'leave']), how: z.enum(PLAYER_FAULTS), cause: CAUSE }),
  z.object({ type: z.literal('requests'), lines: z.string() }),
]) satisfies z.ZodType<PlayerMessage>;
