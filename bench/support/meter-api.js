// A stand-in for a chat API, which answers as soon as it has the request. It tells its parent its URL.
import { createServer } from 'node:http';

const usage = { prompt_tokens: 1000, completion_tokens: 200, total_tokens: 1200 };
const event = (data) => `data: ${JSON.stringify({ id: 'chatcmpl-1', model: 'm', ...data })}\n\n`;
const word = event({ choices: [{ index: 0, delta: { content: ' left' } }], usage: null });
const STREAM = `${word.repeat(200)}${event({ choices: [], usage })}data: [DONE]\n\n`;
const WHOLE = JSON.stringify({ model: 'm', choices: [{ message: { content: ' left'.repeat(200) } }], usage });

const server = createServer((request, response) => {
  const streams = request.headers.accept === 'text/event-stream';
  response.setHeader('content-type', request.headers.accept);
  if (streams) response.setHeader('transfer-encoding', 'chunked');
  request.resume().on('end', () => response.end(streams ? STREAM : WHOLE));
});
server.listen(0, '127.0.0.1', () => process.send(`http://127.0.0.1:${server.address().port}/v1`));
process.on('disconnect', () => process.exit());
