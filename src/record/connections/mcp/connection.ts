import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CallToolResult } from '@modelcontextprotocol/server';
import pLimit from 'p-limit';
import type { Ending } from '../../../model/generated/episode.js';
import { deferred, within } from '../../../system/within.js';
import type { Launch } from '../../agent/launch.js';
import type { AgentProcess } from '../../agent/process.js';
import { encodePng } from '../../png.js';
import type { Briefing, PlaySession } from '../../session.js';
import type { Connection } from '../connection.js';
import { DIGIT_KEYS, type Manner, startWithTask, taskText } from '../task.js';
import { Hands, WrongCall } from './hands.js';
import { serveTools } from './server.js';
import { type Tool, toolsFor } from './tools.js';

const SERVER_NAME = 'game';
const TURNS =
  'The advance tool does that, and so does each click and each key that you press or type. ' +
  'mouse_move, key_down, key_up, left_mouse_down and left_mouse_up take no time, and show once a turn has passed. In a drag or after a click, each move to a new point first lets one pass.';

const said = (text: string) => ({ type: 'text' as const, text });
const ENDED: CallToolResult = { content: [said('The game has ended. There is nothing more to do.')] };

function mannerFor(briefing: Briefing): Manner {
  const tools = `Use the tools of the MCP server named ${SERVER_NAME}, each of which returns a picture of the screen. Start with screenshot.`;
  return { via: 'mcp', controls: briefing.actions ? `${tools} ${DIGIT_KEYS}` : tools, turns: TURNS };
}

/** Gives the function that answers one call. */
function answerer(session: PlaySession, briefing: Briefing, tools: ReadonlyMap<string, Tool>) {
  const hands = new Hands(session, briefing);
  return async (name: string, given: unknown, signal: AbortSignal): Promise<CallToolResult> => {
    hands.signal = signal;
    hands.ignored.clear();
    // On a clock, a player who only looks is not idle.
    session.act([]);
    try {
      const tool = tools.get(name);
      if (!tool) throw new WrongCall(`This game has no such tool. It has ${[...tools.keys()].join(', ')}.`);
      await tool.run(hands, given);
    } catch (error) {
      if (!(error instanceof WrongCall)) throw error;
      return { content: [said(error.message)], isError: true };
    }
    const observation = await session.observe();
    if (!observation) return ENDED;
    const picture = {
      type: 'image' as const,
      mimeType: 'image/png',
      data: encodePng(observation.frame).toString('base64'),
    };
    const ignored = [...hands.ignored].filter((key) => key !== 'SHIFT').join(', ');
    return {
      content: ignored ? [picture, said(`The game ignored keys that it does not have: ${ignored}.`)] : [picture],
    };
  };
}

function startClient(launch: Launch, briefing: Briefing, { url, port }: { url: string; port: number }): AgentProcess {
  // The ledger's folder is private, and goes with the agent even after `kill -9`.
  const config = join(launch.requestLog, '..', 'mcp.json');
  writeFileSync(config, JSON.stringify({ mcpServers: { [SERVER_NAME]: { type: 'http', url } } }), { mode: 0o644 });
  const shared = { env: { TICKPROOF_MCP_URL: url, TICKPROOF_MCP_CONFIG: config }, paths: [config], ports: [port] };
  const agent = startWithTask(launch, briefing, mannerFor(briefing), {
    ...shared,
    placeholders: { 'mcp-config': 'TICKPROOF_MCP_CONFIG' },
  });
  agent.leavePipes();
  return agent;
}

/** The tools that computer-use models know, on an MCP server of the episode's own. */
export const mcp: Connection = {
  timing: 'episode',
  async connect(launch, briefing) {
    const tools = toolsFor(briefing.pace.mode === 'ticks');
    const connected = deferred<true>();
    const called = deferred();
    const playing = deferred<ReturnType<typeof answerer>>();
    // Models send several calls at once, and mean them in order.
    const inTurn = pLimit(1);
    const server = await serveTools(launch.host, {
      tools,
      instructions: taskText(briefing, mannerFor(briefing)),
      onRequest: () => connected.resolve(true),
      call(...request) {
        called.resolve();
        return inTurn(async () => (await playing.promise)(...request));
      },
    });
    let agent: AgentProcess;
    try {
      agent = startClient(launch, briefing, server);
    } catch (error) {
      await server.close();
      throw error;
    }

    return {
      // The clock starts at the first call, when the agent first sees the game, or else when its time to start is up.
      async ready() {
        const never = (cause: string): Ending => ({ how: 'agent-never-started', cause });
        await agent.started;
        const exit = await within(launch.startSeconds * 1000, Promise.race([called.promise, agent.exited]));
        if (exit) return never(agent.whyNotRun() ?? `${exit.cause} It had called no tool.`);
        if (await Promise.race([connected.promise, false])) return undefined;
        return never(`It did not connect to the MCP server within ${launch.startSeconds} s.`);
      },
      async play(session) {
        playing.resolve(answerer(session, briefing, tools));
        const exit = await agent.exited;
        await inTurn(() => session.leave(exit));
      },
      stop: () => agent.stop().finally(server.close),
    };
  },
};
