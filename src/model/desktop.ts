// What a rubric says of a game that a desktop hosts.
import { digestJson } from './json-digest.js';
import type { Pace } from './pace.js';
import type { Size } from './region.js';
import type { CapturedRules, GameRules } from './rubric.js';

export type DesktopRules = CapturedRules & { launch: string[] };

/** One thing that the referee itself does to a game, to start it or to stop it. */
export type Step =
  | { verb: 'key' | 'type'; text: string }
  | { verb: 'click'; x: number; y: number }
  | { verb: 'wait'; seconds: number }
  | { verb: 'signal'; signal: NodeJS.Signals }
  | { verb: 'close' | 'maximize' };

/** A real program keeps its own time, which is full speed. */
export const DESKTOP_PACE: Pace = { mode: 'clock', n: 60 };

export function screenOf({ screen: [width = 640, height = 480] = [] }: CapturedRules): Size {
  return { width, height };
}

export function isHosted(rules: GameRules | null | undefined): rules is DesktopRules {
  return Boolean(rules && 'launch' in rules);
}

/** Over all that decides how a trial begins and ends. Versions are left out, since another one is only disclosed. */
export function setUpDigest(rules: DesktopRules): string {
  const { packages: _packages, read: _read, ...desktop } = rules.desktop ?? {};
  return digestJson({ launch: rules.launch, screen: screenOf(rules), brief: rules.brief ?? '', desktop });
}

/** A rubric may give only the start of a version: 5.6 is met by 1:5.6.1+dfsg-2, and not by 5.60. */
export function isSameVersion(installed: string, wanted: string): boolean {
  return [installed, installed.replace(/^\d+:/, '')].some(
    (version) => version.startsWith(wanted) && !/^\d/.test(version.slice(wanted.length)),
  );
}

/** Undefined for text that is no step. */
export function readStep(step: string): Step | undefined {
  const [, verb, text = ''] = /^(\w+)(?: (.+))?$/s.exec(step) ?? [];
  if (text === '') return verb === 'close' || verb === 'maximize' ? { verb } : undefined;
  if (verb === 'key' || verb === 'type') return { verb, text };
  if (verb === 'wait' && /^\d{1,2}(\.\d+)?$/.test(text)) return { verb, seconds: Number(text) };
  if (verb === 'signal' && /^(TERM|INT|HUP|USR1|USR2)$/.test(text)) {
    return { verb, signal: `SIG${text}` as NodeJS.Signals };
  }
  const [, x, y] = /^(\d{1,4}) (\d{1,4})$/.exec(text) ?? [];
  return verb === 'click' && x ? { verb, x: Number(x), y: Number(y) } : undefined;
}

const staysInside = (path: string) => path.split('/').every((part) => !/^\.{0,2}$|\0/.test(part));

/** What a schema cannot say is wrong with these fields. */
export function* desktopFaults(game: string, { launch, screen, brief, desktop }: CapturedRules): Generator<string> {
  const at = `games.${game}`;
  if (!launch && (screen || desktop)) yield `${at} has ${screen ? 'screen' : 'desktop'}, and needs launch too`;
  if (launch && !brief) yield `${at} has launch, and needs a brief for the agent`;
  const { home = {}, saveFolder, relaunch, start = [], restart = [], quit = [] } = desktop ?? {};
  for (const [program] of [launch ?? [], relaunch ?? []]) {
    if (program !== undefined && !/^(\/.+|[^/]+)$/.test(program))
      yield `${at} launches "${program}", which must be an absolute path or a name on the PATH`;
  }
  const paths = Object.keys(home);
  for (const path of [...paths, ...(saveFolder === undefined ? [] : [saveFolder])]) {
    if (!staysInside(path)) yield `${at}.desktop names "${path}", which must be a plain path within the home folder`;
    if (paths.some((file) => path.startsWith(`${file}/`))) yield `${at}.desktop puts "${path}" inside a file`;
  }
  for (const step of [...start, ...restart, ...quit]) {
    if (readStep(step)) continue;
    yield `${at}.desktop has the step "${step}", and a step is key KEYS, type TEXT, click X Y, wait SECONDS, maximize, close or signal TERM`;
  }
}
