import { complete, picture } from './model.mjs';

const REMEMBERED_TURNS = 8;
const PROTOCOL = '2025-06-18';
let lastId = 0;

/** One JSON-RPC call. The answer is JSON, alone or as the data of a server-sent event. */
async function rpc(method, params) {
  const response = await fetch(process.env.TICKPROOF_MCP_URL, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': PROTOCOL,
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: ++lastId, method, params }),
  });
  const { result, error } = JSON.parse(/^(?:data: )?(\{.*)$/m.exec(await response.text())[1]);
  return result ?? { isError: true, content: [{ type: 'text', text: error.message }] };
}

async function callTool({ name, arguments: text }) {
  let given;
  try {
    given = JSON.parse(text || '{}');
  } catch {
    return { words: 'The arguments are not JSON.' };
  }
  const { content, isError } = await rpc('tools/call', { name, arguments: given });
  const png = content.find(({ type }) => type === 'image')?.data;
  // Only the end of the game gives neither a picture nor an error.
  if (!png && !isError) process.exit(0);
  return { png, words: content.find(({ type }) => type === 'text')?.text ?? 'Done.' };
}

export async function play(task) {
  await rpc('initialize', {
    protocolVersion: PROTOCOL,
    capabilities: {},
    clientInfo: { name: 'reference', version: '1' },
  });
  const tools = (await rpc('tools/list', {})).tools.map(({ name, description, inputSchema }) => ({
    type: 'function',
    function: { name, description, parameters: inputSchema },
  }));
  const turns = [];
  let { png } = await callTool({ name: 'screenshot' });
  for (;;) {
    // A tool's message cannot hold a picture, so the latest one follows as the user's.
    const messages = [
      { role: 'system', content: task },
      { role: 'user', content: 'Play.' },
      ...turns.slice(-REMEMBERED_TURNS).flat(),
      { role: 'user', content: [{ type: 'text', text: 'This is the screen now.' }, picture(png)] },
    ];
    const message = await complete({ messages, tools });
    const turn = message.tool_calls?.length ? [message] : [];
    for (const { id, function: call } of message.tool_calls ?? []) {
      const result = await callTool(call);
      png = result.png ?? png;
      turn.push({ role: 'tool', tool_call_id: id, content: result.words });
    }
    // Time passes for a model that calls nothing, so that it cannot run up a bill on one picture for ever.
    if (turn.length === 0) ({ png } = await callTool({ name: 'wait', arguments: '{"duration": 0}' }));
    turns.push(turn);
  }
}
