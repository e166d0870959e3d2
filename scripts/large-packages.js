// A league's packages have hundreds of files, and are too large for a script that every command reads. So each is a
// script of its own, `dist/packages/NAME.cjs`, whose compiled code is kept like the program's.
import { resolve } from 'node:path';

/** Each script's source. Only the league imports them so: the MCP SDK has to share zod with its callers. */
const LARGE = {
  kysely: "export * from 'kysely';",
  zod: "export { z } from 'zod';",
  fastify: "module.exports = require('fastify');",
};

/** Fastify loads these only for `inject` and for routes with schemas, and the league has neither. */
const NEVER_LOADED = ['light-my-request', '@fastify/ajv-compiler', '@fastify/fast-json-stringify-compiler'];

export const fromOwnScripts = {
  name: 'from-own-scripts',
  setup(build) {
    build.onResolve({ filter: /^\w+$/ }, ({ path, importer }) =>
      Object.hasOwn(LARGE, path) && importer.startsWith(resolve('src/league'))
        ? { path, namespace: 'large' }
        : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'large' }, ({ path }) => ({
      contents: `module.exports = require('./system/built.js').built.loadScript('packages/${path}');`,
      resolveDir: 'src',
    }));
  },
};

/** What to add to esbuild's options for each. */
export const LARGE_BUILDS = Object.entries(LARGE).map(([name, contents]) => ({
  stdin: { contents, resolveDir: '.' },
  outfile: `dist/packages/${name}.cjs`,
  external: NEVER_LOADED,
}));
