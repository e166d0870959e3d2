/**
 * The hints of problems that name a flag. A sheet stores them for whoever reads it later, so they are the same
 * through every interface, and are in the command line's terms.
 */
export const SHEET_HINTS = {
  stillOpen: 'Go on with --resume, or close a capture with --end finished.',
  noSave: 'Capture it again with --saves and --supersede.',
  noRecording: 'Capture it again with --supersede.',
  reviewsDisagree: 'Write one that --replaces the others.',
  heldOut: 'The game is held out: --reveal shows more.',
  noEngine: (name: string) => `Give it as --engine ${name}=COMMAND.`,
  derive: '`tickproof rubric derive RUN --out FILE` freezes a rubric for the games and seeds that the run planned.',
} as const;
