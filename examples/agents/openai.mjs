// The reference harness: it plays any game with an OpenAI-compatible model, through stdio, x11 or mcp.
// It reads OPENAI_BASE_URL, OPENAI_MODEL and, if the endpoint needs one, OPENAI_API_KEY. It needs no package.
const { OPENAI_BASE_URL, OPENAI_MODEL, TICKPROOF_VIA, TICKPROOF_TASK } = process.env;

if (!OPENAI_BASE_URL || !OPENAI_MODEL || !TICKPROOF_VIA) {
  console.error('Set OPENAI_BASE_URL and OPENAI_MODEL, and start this with `tickproof record`.');
  process.exit(1);
}
const { play } = await import(`./openai/${TICKPROOF_VIA}.mjs`);
await play(TICKPROOF_TASK);
