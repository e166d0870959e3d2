import { isDeepStrictEqual } from 'node:util';

export const MASK = '[masked]';

// Every repeat before a match is bounded, so that no text can make these slow.
const QUALIFIED = '(?:api|access|auth|secret|private)[_-]?(?:key|token)s?';
const LONG_NAMES = 'keys?|token|secrets?|pass(?:w(?:or)?d|phrase|code)?|credentials?|cookie|signature|authorization';
const SHORT_NAMES = '(?<![a-z])(?:auth|pwd?|pat|sig|creds|jwt|session[_-]?id)';
const NAME = String.raw`(?:${QUALIFIED}|${LONG_NAMES}|${SHORT_NAMES})(?:[_-][\w-]{0,30}|\d{1,3}|value)?`;
const FLAG = String.raw`(?<![\w-])--?[\w.-]{0,60}?${NAME}`;
const SCHEME = '(?:(?:bearer|basic|token) {1,8})?';

/** What comes before a secret. A colon with nothing around it is more often an image's tag. */
const LABELS = [
  String.raw`${NAME}(?:\\?["']\])? {0,3}= {0,3}`,
  String.raw`${NAME}(?:\\?["'] {0,3}: {0,3}|: {1,8})`,
  `(?:${QUALIFIED}|authorization|cookie|password|(?<![a-z])(?:key|token|secret)):`,
  String.raw`(?:${FLAG}|${QUALIFIED})(?:\\?["'],\s{0,40}|(?:\\?["'])?\s{1,40}(?:\\\s{1,40})?)(?!\\?["']?--)`,
  String.raw`\b(?:bearer {1,8}|sshpass -p {0,8})`,
  String.raw`(?<!\S)(?:-u[ =]?|--user[ =])["']?[^\s:]{1,100}:`,
];
/** A quote goes on past an escaped one, and past the shell's two ways to put a single quote between single quotes. */
const QUOTED = String.raw`\$?(\\?["'])((?:(?=\2)'(?:"'"|\\')'|\\\2|(?!\2)[^]){1,4096})\2\w*`;
const BARE = String.raw`["']{0,9}[^\s"'](?:(?:\S|(?<=\\) )*[^\s"'])?`;
const LABELLED = new RegExp(`((?:${LABELS.join('|')})${SCHEME})(?:${QUOTED}|(${BARE}))`, 'gi');
const SECRET_FLAG = new RegExp(`^${FLAG}$`, 'i');

/** A name such as `--key-delay` or `TOKEN_FILE` is of a setting, whose plain value is no secret. */
const SETTING =
  /[_-](?:delay|interval|timeout|duration|seconds|ms|hold|repeat|rate|limit|budget|count|size|length|layout|map|mode|type|file|path|dir|env)\W*$/i;
const PLAIN_VALUE = /^[\w./~-]+$/;
/** An image's name, tag and digest, with no password before them. */
const IMAGE = /^[a-z\d][\w.-]*(?::\d+(?=\/))?(?:\/[\w.-]+)*(?::[\w.-]{1,128})?(?:@sha256:[\da-f]{64})?$/;

/** Whether the value after a label is to be left as it is. */
type Spare = (label: string, value: string) => boolean;

const isSetting: Spare = (label, value) => SETTING.test(label) && PLAIN_VALUE.test(value);
const never: Spare = () => false;

/** Secrets that are known by their own shape. */
const SHAPES = [
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,30}KEY-----|$)/g,
  /(?<=(["'])(?:proxy-)?(?:authorization|cookie): ?)(?! |bearer |basic |token )(?:(?!\\?\1)[^\n])+/gi,
  /(?<=:\/\/)(?:[^\s/:]{0,100}:(?!\d+\/)[^\s@]{1,200}\/)?[^\s/]{1,2000}(?=@)/g,
  /(?<=(?:^|[\s="'])[\w.-]{1,100}:)(?!\/\/)[^\s/@]{1,200}(?=@(?!sha\d+:))/g,
  /\b(?:sk|pk|rk|hf|gsk|xai|r8|pplx|nvapi|glpat|npm|gh[pousr]|github_pat|xox[a-z])[_-][\w-]{12,}/g,
  /(?<![\w/+.-])(?=[\w/+]{0,39}\d)(?=[\w/+]{0,39}[A-Z]{2})[A-Za-z\d/+]{40}(?![\w/+.-])/g,
  /\b(?:AKIA|ASIA|AIza|ya29\.|eyJ)[\w.-]{12,}/g,
];

/** A long run of letters and digits is no word. An image's digest is public. */
function maskRandom(word: string, at: number, text: string): string {
  const isRandom = word.split(/[_-]/).some((part) => part.length >= 24 && /\d/.test(part) && /[a-z]/i.test(part));
  const isUuid = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(word);
  return (isRandom || isUuid) && !text.endsWith('sha256:', at) ? MASK : word;
}

/** The runner's placeholder, and the name of an environment variable, give nothing away. */
function isPlaceholder(value: string): boolean {
  return /^(\{task\}|\$\{?[A-Z_]+\}?)$/.test(value);
}

function maskOnce(text: string, spare: Spare): string {
  return SHAPES.reduce((masked, shape) => masked.replace(shape, MASK), text)
    .replace(LABELLED, (whole, label: string, quote: string = '', quoted?: string, bare?: string) => {
      const value = quoted ?? bare ?? '';
      return isPlaceholder(value) || spare(label, value) ? whole : label + quote + MASK + quote;
    })
    .replace(/[\w+-]{24,}/g, maskRandom);
}

/** Masks whatever looks like a credential in a line of shell. Masking it again changes nothing. */
export function maskText(text: string, spare = isSetting): string {
  let masked = text;
  for (let passes = 0; passes < 5; passes++) {
    const next = maskOnce(masked, spare);
    if (next === masked) return masked;
    masked = next;
  }
  return MASK;
}

/** The same for a list of arguments, where a flag's value is the next one. */
export function maskArguments(words: readonly string[], spare = isSetting): string[] {
  return words.map((word, index) => {
    const flag = words[index - 1] ?? '';
    return SECRET_FLAG.test(flag) && !word.startsWith('--') && !spare(flag, word) ? MASK : maskText(word, spare);
  });
}

/** How an agent was launched. */
export interface Launch {
  command: string[];
  image: string;
  agent: string;
}

/**
 * A launch as evidence digests cover it, with nothing spared. Reviews name those digests, so what this gives may never
 * change: show more through `Spare`.
 */
export function launchInDigest({ command, image, agent }: Launch): Launch {
  return { command: maskArguments(command, never), image: maskText(image, never), agent: maskText(agent, never) };
}

/** What may be shown of a launch. It gives the same `launchInDigest` as the original. */
export function maskLaunch(launch: Launch): Launch {
  const { command, image, agent } = launch;
  const isPlain = IMAGE.test(image);
  const shown = {
    command: maskArguments(command).map((word, index) => (isPlain && command[index] === image ? image : word)),
    image: isPlain ? image : maskText(image),
    agent: maskText(agent),
  };
  const inDigest = launchInDigest(launch);
  return isDeepStrictEqual(launchInDigest(shown), inDigest) ? shown : inDigest;
}
