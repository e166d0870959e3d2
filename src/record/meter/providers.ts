/** A variable in which a provider's SDKs look for a key, and the header in which they send it. */
export interface KeyVariable {
  name: string;
  header: 'authorization' | 'x-api-key' | 'x-goog-api-key';
}

export interface Provider {
  /** The base URL that its SDKs use by default. */
  url: string;
  /** The variables in which its SDKs look for another. */
  urlVariables: readonly string[];
  /** Of two for one header, the SDKs take the first that is set. */
  keyVariables: readonly KeyVariable[];
  /** The one that its docs name. */
  usualKey: string;
  /** The paths under the base URL to which a POST costs nothing. */
  freePaths: RegExp;
}

export const PROVIDERS = {
  openai: {
    url: 'https://api.openai.com/v1',
    urlVariables: ['OPENAI_BASE_URL', 'OPENAI_API_BASE'],
    keyVariables: [
      { name: 'OPENAI_API_KEY', header: 'authorization' },
      { name: 'CODEX_API_KEY', header: 'authorization' },
    ],
    usualKey: 'OPENAI_API_KEY',
    freePaths: /^\/(responses\/input_tokens|moderations|files|conversations(\/[\w-]+(\/items)?)?)$/,
  },
  anthropic: {
    url: 'https://api.anthropic.com',
    urlVariables: ['ANTHROPIC_BASE_URL'],
    keyVariables: [
      { name: 'ANTHROPIC_API_KEY', header: 'x-api-key' },
      { name: 'ANTHROPIC_AUTH_TOKEN', header: 'authorization' },
    ],
    usualKey: 'ANTHROPIC_API_KEY',
    freePaths: /^\/v1\/(messages\/count_tokens|files)$/,
  },
  gemini: {
    url: 'https://generativelanguage.googleapis.com',
    urlVariables: ['GOOGLE_GEMINI_BASE_URL'],
    keyVariables: [
      { name: 'GOOGLE_API_KEY', header: 'x-goog-api-key' },
      { name: 'GEMINI_API_KEY', header: 'x-goog-api-key' },
    ],
    usualKey: 'GEMINI_API_KEY',
    freePaths: /^(\/v1\w*\/models\/[\w.-]+:countTokens|\/upload\/v1\w*\/files)$/,
  },
} as const satisfies Record<string, Provider>;

export type ProviderName = keyof typeof PROVIDERS;
