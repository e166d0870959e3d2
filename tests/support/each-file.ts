// Runs before each test file. Files take turns in one process, so none may leave its settings to the next.
import { afterAll, vi } from 'vitest';

// Support modules are evaluated again, since they hold a file's folders and hooks. The program and packages are kept.
vi.resetModules();

const env = { ...process.env };
afterAll(() => {
  vi.useRealTimers().restoreAllMocks().unstubAllEnvs().resetConfig();
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
});
