// Finding and loading a package's files takes longer than running them, so the small ones that everyday commands
// need go into the bundle. Every other package stays outside, and is loaded by the command that needs it.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const BUNDLED = [
  '@noble/hashes',
  'ajv',
  'canonicalize',
  'csv-stringify',
  'fastest-levenshtein',
  'p-limit',
  'preact',
  'preact-render-to-string',
  'signal-exit',
  'tweetnacl',
  'yargs',
  'yauzl',
];

const packageOf = (name) => /^(@[^/]+\/)?[^/]+/.exec(name)[0];

/** yargs asserts on every run and fails on none, so node:assert is loaded only to word a failure. */
const LATE_ASSERT = `
  const strictEqual = (a, b, message) => Object.is(a, b) || require('node:assert').strictEqual(a, b, message);
  const notStrictEqual = (a, b, message) => Object.is(a, b) && require('node:assert').notStrictEqual(a, b, message);`;

/** yargs finds its messages and our package.json from where its own files are, and in the bundle they have moved. */
const SHIM_EDITS = [
  ["import { notStrictEqual, strictEqual } from 'assert'", LATE_ASSERT],
  ["'../../../locales'", "'../yargs'"],
  ["__dirname.substring(0, __dirname.lastIndexOf('node_modules'))", "resolve(__dirname, '../..')"],
];

/** yargs lays out its help for each command that it runs, to show if that fails. Ours never show it then. */
const HELP_EDIT = ['yargs.getInternalMethods().getUsageInstance().cacheHelpMessage();', ''];

/**
 * tweetnacl's sum of two points allocates nine arrays, 512 times a signature, which is over half of its time. It writes
 * each before it reads it, so they are made once. None of its arithmetic changes.
 */
const NACL_EDIT = [
  `function add(p, q) {
  var a = gf(), b = gf(), c = gf(),
      d = gf(), e = gf(), f = gf(),
      g = gf(), h = gf(), t = gf();`,
  `var room = Array.from({ length: 9 }, () => gf());
function add(p, q) {
  var { 0: a, 1: b, 2: c, 3: d, 4: e, 5: f, 6: g, 7: h, 8: t } = room;`,
];

function edited(path, edits) {
  const edit = (text, [from, to]) => {
    if (text.split(from).length !== 2) throw new Error(`${path} has changed: it no longer has one "${from}".`);
    return text.replace(from, to);
  };
  return { contents: edits.reduce(edit, readFileSync(path, 'utf8')) };
}

export const bundlePackages = {
  name: 'bundle-packages',
  setup(build) {
    build.onResolve({ filter: /^[^./]/ }, ({ path, kind, importer }) => {
      if (kind === 'entry-point' || BUNDLED.includes(packageOf(path))) return undefined;
      if (importer.startsWith(resolve('src'))) return { external: true };
      return path === 'string-width' ? { path: resolve('src/report/document/width.ts') } : undefined;
    });
    build.onLoad({ filter: /yargs.lib.platform-shims.esm\.mjs$/ }, ({ path }) => {
      cpSync('node_modules/yargs/locales/en.json', 'dist/yargs/en.json');
      return edited(path, SHIM_EDITS);
    });
    build.onLoad({ filter: /yargs.build.lib.command\.js$/ }, ({ path }) => edited(path, [HELP_EDIT]));
    build.onLoad({ filter: /tweetnacl.nacl-fast\.js$/ }, ({ path }) => edited(path, [NACL_EDIT]));
  },
};

/** `inputs` are the paths of all that went into the bundles. */
export function writeLicences(inputs, file) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const licences = [...folders].sort().map((folder) => {
    const name = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    const read = (file) => readFileSync(join(folder, file), 'utf8');
    const { license, author } = JSON.parse(read('package.json'));
    const text = name ? read(name).trim() : `It has no licence file. Its package.json gives ${license}, by ${author}.`;
    return `${folder.split('/').at(-1)}\n\n${text}\n`;
  });
  writeFileSync(file, licences.join('\n---\n\n'));
}
