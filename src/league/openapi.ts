import { z } from 'zod';
import { VERSION } from '../system/home.js';
import * as api from './api.js';
import { ATTEMPT_REQUEST } from './play/schemas.js';

interface Operation {
  summary: string;
  /** Whose key must sign it. Without this, it is public. */
  by?: 'entrant' | 'reviewer' | 'entrant or reviewer';
  query?: Record<string, string>;
  /** A schema for JSON, or else a media type. */
  takes?: z.ZodType | string;
  /** Null for a WebSocket. */
  gives: z.ZodType | string | null;
}

const ZIP = 'application/zip';
const BYTES = 'application/octet-stream';
const RUBRIC = { rubric: "A rubric's name or digest." };
const object = (description: string) => z.looseObject({}).describe(description);
const DIGEST = z.object({ digest: z.string() });
const REFUSAL = z.object({ code: z.string(), message: z.string(), hint: z.string().optional() });
const ATTEMPT = z.object({
  ...ATTEMPT_REQUEST.pick({ agent: true, timing: true, origin: true }).shape,
  id: z.string(),
  number: z.int(),
  state: z.enum(['open', 'closing', 'verifying', 'verified']),
  isForfeited: z.boolean(),
  isPostponed: z.boolean(),
  rubric: z.object({ name: z.string(), digest: z.string() }),
  pace: z.string(),
  hasHeldOut: z.boolean(),
  receipt: z.string(),
  episodes: z.array(z.object({ game: z.string(), result: object('Null until it has ended.').nullable() })),
});
const ABOUT = z.object({
  protocol: z.literal('tickproof-league/1'),
  version: z.string(),
  key: z.string(),
  time: z.int(),
  rubrics: z.array(z.looseObject({ name: z.string(), digest: z.string() })),
  limits: z.record(z.string(), z.int()),
});

const OPERATIONS: Record<string, Operation> = {
  'GET /healthz': { summary: 'Whether the server and its database answer', gives: z.object({ ok: z.boolean() }) },
  'GET /report.json': { summary: 'The whole board', gives: object('As schemas/report.schema.json has it.') },
  'GET /trust.json': { summary: 'The keys and rubrics', gives: object('As schemas/trust.schema.json has it.') },
  'GET /api/openapi.json': { summary: 'This description', gives: object('OpenAPI 3.1.') },
  'GET /api/league': { summary: "The league's key, time, rubrics and limits", gives: ABOUT },
  'GET /api/runs': { summary: 'Every run, by id', query: { after: "The last page's next." }, gives: api.RUN_LIST },
  'GET /api/runs/{id}': { summary: "A run's sealed public sheets and its disputes", gives: api.RUN },
  'GET /api/me': {
    summary: 'Who the key was admitted as',
    by: 'entrant or reviewer',
    gives: z.object({ id: z.string(), name: z.string(), role: z.enum(['entrant', 'reviewer']) }),
  },
  'POST /api/attempts': { summary: 'Start an attempt', by: 'entrant', takes: ATTEMPT_REQUEST, gives: ATTEMPT },
  'GET /api/attempts/{id}': { summary: 'One of your attempts', by: 'entrant', gives: ATTEMPT },
  'POST /api/attempts/{id}/forfeit': { summary: 'Have the rest played with no input', by: 'entrant', gives: ATTEMPT },
  'GET /api/attempts/{id}/episodes/{place}': {
    summary: 'Play an episode. It upgrades to a WebSocket, as docs/reference/league-protocol.md describes',
    by: 'entrant',
    gives: null,
  },
  'GET /api/attempts/{id}/sheet': {
    summary: "An attempt's public sheet, its seal and the path of its page",
    by: 'entrant',
    gives: z.object({ sheet: z.string(), seal: z.string(), page: z.string() }),
  },
  'GET /api/attempts/{id}/run.zip': { summary: 'Its run, if no game is held out', by: 'entrant', gives: ZIP },
  'POST /api/submissions': {
    summary: 'Ask whether a bundle would be taken, or has been',
    by: 'entrant',
    takes: api.OFFER,
    gives: api.OFFER_ANSWER,
  },
  'PUT /api/submissions': {
    summary: 'Submit a bundle',
    by: 'entrant',
    query: RUBRIC,
    takes: ZIP,
    gives: api.SUBMISSION,
  },
  'GET /api/submissions/{id}': { summary: 'One of your submissions', by: 'entrant', gives: api.SUBMISSION },
  'POST /api/disputes': { summary: 'Dispute an episode', by: 'entrant', takes: api.NEW_DISPUTE, gives: api.DISPUTE },
  'GET /api/cases': { summary: 'What waits for a reviewer', by: 'reviewer', gives: api.OPEN_CASES },
  'GET /api/cases/{id}': { summary: 'What a run is judged by', by: 'reviewer', query: RUBRIC, gives: api.CASE_FILE },
  'GET /api/cases/{id}/run.zip': { summary: "All of a run's evidence", by: 'reviewer', gives: ZIP },
  'POST /api/cases/{id}/dismissal': {
    summary: "Close an episode's disputes, and leave its verdict",
    by: 'reviewer',
    query: RUBRIC,
    takes: api.DISMISSAL,
    gives: z.object({ disputes: z.array(api.DISPUTE) }),
  },
  'POST /api/reviews': { summary: 'Hand in a signed review', by: 'reviewer', takes: api.NEW_REVIEW, gives: DIGEST },
  'PUT /api/attachments': { summary: 'Upload a file that a review pins', by: 'reviewer', takes: BYTES, gives: DIGEST },
  'GET /api/attachments/{id}': { summary: 'Such a file, by the hex of its digest', by: 'reviewer', gives: BYTES },
};

function contentOf(body: z.ZodType | string, io: 'input' | 'output' = 'output') {
  if (typeof body === 'string') return { [body]: {} };
  return { 'application/json': { schema: z.toJSONSchema(body, { io }) } };
}

function describe(path: string, { summary, by, query = {}, takes, gives }: Operation) {
  const schema = { type: 'string' };
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({ name, in: 'path', required: true, schema }));
  const inQuery = Object.entries(query).map(([name, description]) => ({ name, in: 'query', description, schema }));
  return {
    summary,
    ...(by && { description: `For the key of an admitted ${by}.` }),
    security: by ? [{ signed: [] }] : [],
    parameters: [...inPath, ...inQuery],
    ...(takes && { requestBody: { required: true, content: contentOf(takes, 'input') } }),
    responses: {
      ...(gives ? { 200: { description: 'Done.', content: contentOf(gives) } } : { 101: { description: 'Upgraded.' } }),
      default: { $ref: '#/components/responses/refusal' },
    },
  };
}

/** The league's API, in OpenAPI 3.1. */
export function openApi() {
  const paths: Record<string, Record<string, unknown>> = {};
  for (const [route, operation] of Object.entries(OPERATIONS)) {
    const [method = '', path = ''] = route.split(' ');
    paths[path] = { ...paths[path], [method.toLowerCase()]: describe(path, operation) };
  }
  const description = 'An Ed25519 signature of this one request, as docs/reference/league-protocol.md describes.';
  return {
    openapi: '3.1.0',
    info: { title: 'A tickproof league', version: VERSION },
    servers: [{ url: '..' }],
    paths,
    components: {
      securitySchemes: { signed: { type: 'apiKey', in: 'header', name: 'Authorization', description } },
      responses: { refusal: { description: 'Refused.', content: contentOf(REFUSAL) } },
    },
  };
}
