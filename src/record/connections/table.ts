import type { Launch, Pause } from '../agent/launch.js';
import type { Briefing } from '../session.js';
import { browser } from './browser/connection.js';
import type { Tab } from './browser/tab.js';
import type { ConnectedAgent, Connection } from './connection.js';
import { type AgentFunction, inProcess } from './function.js';

/** The ways to reach an agent that a command starts. Each is loaded on first use. */
export const CONNECTIONS = {
  stdio: async () => (await import('./stdio.js')).stdio,
  x11: async () => (await import('./x11/connection.js')).x11,
  mcp: async () => (await import('./mcp/connection.js')).mcp,
} satisfies Record<string, () => Promise<Connection>>;

export type Via = keyof typeof CONNECTIONS;

/** An agent, and how to reach it. Only a command can be sent to another thread. */
export type AgentSpec =
  { via: Via; launch: Launch } | { via: 'function'; choose: AgentFunction } | { via: 'browser'; tab: Tab };

export async function connect(
  agent: AgentSpec,
  briefing: Briefing,
  onPause: (pause: Pause) => void,
): Promise<ConnectedAgent> {
  if (agent.via === 'function') return inProcess.connect(agent.choose, briefing);
  if (agent.via === 'browser') return browser.connect(agent.tab, briefing);
  return (await CONNECTIONS[agent.via]()).connect({ ...agent.launch, onPause }, briefing);
}
