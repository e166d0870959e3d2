import { type OptionNamer, UsageError } from '../../model/errors.js';
import { PROVIDERS, type Provider, type ProviderName } from './providers.js';

/** The one API that a meter reaches, and the keys to it. */
export interface Upstream {
  name: ProviderName;
  provider: Provider;
  url: URL;
  /** The path of `url`, with no slash at its end. */
  basePath: string;
  /** The headers that carry the real key. */
  credentials: Record<string, string>;
  /** The keys that the agent must not see. */
  secrets: string[];
  /** The variables that hold the agent's token: those that held a key, or else the usual one. */
  tokenVariables: string[];
}

/** A shorter key is a placeholder for a local server, such as `ollama`, and is in other text by chance. */
const SHORTEST_SECRET = 8;

function parseBaseUrl(text: string, source: (option: OptionNamer) => string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !(url.username || url.password || url.search || url.hash)) return url;
  // The URL is not quoted, since it may hold a password.
  throw new UsageError(
    (option) => `${source(option)} must give an http or https URL with no user, password, query or fragment.`,
  );
}

function readKeys({ keyVariables }: Provider, env: NodeJS.ProcessEnv) {
  const credentials: Upstream['credentials'] = {};
  const secrets: string[] = [];
  const names: string[] = [];
  for (const { name, header } of keyVariables) {
    const key = env[name]?.trim();
    if (!key) continue;
    if (!/^[ -~]+$/.test(key)) throw new UsageError(`${name} has a character that no API key has.`);
    credentials[header] ??= header === 'authorization' ? `Bearer ${key}` : key;
    if (key.length >= SHORTEST_SECRET) secrets.push(key);
    names.push(name);
  }
  return { credentials, secrets, names };
}

/** Reads `PROVIDER` or `PROVIDER=URL`, and takes the key from `env`. @throws UsageError */
export function chooseUpstream(choice: string, env: NodeJS.ProcessEnv): Upstream {
  const [, given, givenUrl] = /^([^=]*)(?:=(.*))?$/s.exec(choice) ?? [];
  const names = Object.keys(PROVIDERS) as ProviderName[];
  const name = names.find((each) => each === given);
  if (!name) throw new UsageError((option) => `${option('meter')} takes ${names.join(', ')}, or one of them and =URL.`);
  const provider: Provider = PROVIDERS[name];
  // A key that is set beside a gateway's URL is the gateway's, and must not go to the provider.
  const variable = provider.urlVariables.find((each) => env[each]?.trim());
  const url =
    givenUrl === undefined && variable
      ? parseBaseUrl(env[variable] ?? '', () => variable)
      : parseBaseUrl(givenUrl ?? provider.url, (option) => option('meter'));
  const { names: set, ...keys } = readKeys(provider, env);
  if (set.length === 0 && url.origin === new URL(provider.url).origin) {
    throw new UsageError(`The meter has no key for ${url.host}.`, { hint: `Set ${provider.usualKey}.` });
  }
  const tokenVariables = set.length > 0 ? set : [provider.usualKey];
  return { name, provider, url, basePath: url.pathname.replace(/\/+$/, ''), tokenVariables, ...keys };
}

export const holdsKey = ({ secrets }: Upstream, text: string) => secrets.some((secret) => text.includes(secret));

/** What changes in `env` for an agent to use a meter, and to find the real key under no name. Undefined removes. */
export function meterVariables(
  env: NodeJS.ProcessEnv,
  upstream: Upstream,
  { url, token }: { url: string; token: string },
): NodeJS.ProcessEnv {
  const changes: NodeJS.ProcessEnv = {};
  // A harness may read the key under a name of its own, and then finds the token there.
  for (const [name, value = ''] of Object.entries(env)) {
    if (holdsKey(upstream, value)) changes[name] = upstream.secrets.includes(value) ? token : undefined;
  }
  for (const name of upstream.tokenVariables) changes[name] = token;
  for (const name of upstream.provider.urlVariables) changes[name] = url;
  // Python's SDKs would send even a loopback request to the user's HTTP proxy.
  const exempt = env.no_proxy ?? env.NO_PROXY;
  const direct = exempt === '*' ? exempt : [exempt, new URL(url).hostname].filter(Boolean).join(',');
  return { ...changes, no_proxy: direct, NO_PROXY: direct };
}

/** The upstream for an agent's command, if it is to be metered. @throws UsageError */
export function upstreamFor(command: string, choice: string | undefined): Upstream | undefined {
  if (choice === undefined) return undefined;
  const upstream = chooseUpstream(choice, process.env);
  if (!holdsKey(upstream, command)) return upstream;
  throw new UsageError("The agent's command holds the real API key, which the meter keeps from it.", {
    hint: `Put the command in single quotes, so that the agent's own shell expands $${upstream.tokenVariables[0]}.`,
  });
}
