/** A build from git has no release's number, so a release is known by that of its libavformat. */
const LIBAVFORMAT = { '5.1': [59, 27], '7.1': [61, 7] } as const;

/** Whether what `ffmpeg -version` printed is of this release or a later one. Undefined where it does not say. */
export function isFfmpegFrom(release: keyof typeof LIBAVFORMAT, printed: string): boolean | undefined {
  const [, major, minor = 0] = /libavformat +(\d+)\. *(\d+)/.exec(printed)?.map(Number) ?? [];
  const [leastMajor, leastMinor] = LIBAVFORMAT[release];
  return major === undefined ? undefined : major > leastMajor || (major === leastMajor && minor >= leastMinor);
}
