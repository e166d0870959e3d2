// Runs the scripts that the build made, from the code that V8 compiled for them then. It is built by itself, as
// `dist/load.cjs`. Only the build writes that code, beside the scripts, so it is as safe from others as they are.
import { isAscii } from 'node:buffer';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';

const STAMP_BYTES = 4;

const loaded = new Map<string, { file: string; source: Buffer; script: Script; exports: unknown }>();

/** V8 checks its own version and flags, but would run code that is damaged, or of another source or machine. */
function stampOf(source: Buffer, code: Buffer): number {
  return crc32(code, crc32(source, crc32(`${process.version} ${process.platform} ${process.arch}`)));
}

function compiledCode(file: string, source: Buffer): Buffer | undefined {
  try {
    const kept = readFileSync(`${file}.code`);
    const code = kept.subarray(0, -STAMP_BYTES);
    return kept.readUInt32BE(code.length) === stampOf(source, code) ? code : undefined;
  } catch {
    return undefined;
  }
}

/** V8's flags while they are changed for a time, and the same at their usual values. */
let changed: { flags: string; usual: string } | undefined;

const setFlags = (flags: string) => (require('node:v8') as typeof import('node:v8')).setFlagsFromString(flags);

/** Changes V8's flags, except while code is being loaded. With no argument, it puts them back. */
export function changeFlags(change?: typeof changed): void {
  const flags = change?.flags ?? changed?.usual;
  if (flags) setFlags(flags);
  changed = change;
}

/** Under other flags V8 refuses all the compiled code that was kept, Node's own too. */
function underUsualFlags<Loaded>(load: () => Loaded): Loaded {
  const before = changed;
  changeFlags();
  try {
    return load();
  } finally {
    changeFlags(before);
  }
}

const required = new Map<string, unknown>();

function requireOnce(name: string): unknown {
  if (!required.has(name))
    required.set(
      name,
      underUsualFlags(() => require(name)),
    );
  return required.get(name);
}

/** What `dist/NAME.cjs` exports. Without its compiled code, it runs from its source, which is one function. */
export function loadScript(name: string): unknown {
  const known = loaded.get(name);
  if (known) return known.exports;
  const file = join(__dirname, `${name}.cjs`);
  const source = readFileSync(file);
  // The compiled code keeps this name for stack traces, so it holds no path of the machine that built it.
  const options = { filename: `tickproof/dist/${name}.cjs`, cachedData: compiledCode(file, source) };
  const script = underUsualFlags(() => new Script(source.toString(isAscii(source) ? 'latin1' : 'utf8'), options));
  const made = { exports: {} };
  script.runInThisContext()(made, requireOnce, pathToFileURL(file).href);
  loaded.set(name, { file, source, script, exports: made.exports });
  return made.exports;
}

/** A module of the program, by its path in `src/` with no extension. The build lists those that may be asked for. */
export function loadModule(name: string): unknown {
  const start = (loadScript('program') as Record<string, () => unknown>)[name];
  if (!start) throw new Error(`The build has no module ${name}.`);
  return start();
}

/** For the build: writes what V8 has compiled so far of each script whose name has that start. */
export function keepCompiledCode(start = ''): void {
  for (const [name, { file, source, script }] of loaded) {
    if (!name.startsWith(start)) continue;
    const code = underUsualFlags(() => script.createCachedData());
    const stamp = Buffer.alloc(STAMP_BYTES);
    stamp.writeUInt32BE(stampOf(source, code));
    writeFileSync(`${file}.code`, Buffer.concat([code, stamp]));
  }
}
