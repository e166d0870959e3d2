/**
 * The hints of problems that name a flag. A sheet stores them for whoever reads it later, so they are the same
 * through every interface, and are in the command line's terms.
 */
export const SHEET_HINTS = {
  stillOpen: 'Go on with --resume, or close a capture with --end finished.',
  noSave: 'Capture it again with --saves and --supersede.',
  wrongSaveFolder: "Check that --saves named the save's own folder, and that the game had saved.",
  damagedSave: 'Capture a whole copy with --supersede.',
  noPrices: 'Give a price table with --prices, or in the rubric.',
  noRecording: 'Capture it again with --supersede.',
  reviewsDisagree: "One of the operator's reviewers can write one that --replaces the others.",
  heldOut: 'The game is held out: --reveal shows more.',
  someHeldOut: 'Games may be held out: --reveal shows more.',
  noEngine: (name: string) => `Give it as --engine ${name}=COMMAND.`,
  slowEngine: '--engine-timeout gives it longer.',
  badEngineCommand: (name: string) => `Check --engine ${name}=COMMAND.`,
  noPython: (name: string) => `Install Python 3 with the module of the ${name} engine, and name it with --python PATH.`,
  recordTheRest: 'The run has cells left to play. The same `tickproof record` command goes on with --resume.',
  captureTheRest: 'The run has games left to play. `tickproof capture`, with the same --out, adds each of them.',
  playTheRest: 'The run planned only some of the cells. A score under this rubric needs a run of them all.',
  joinTheRest: 'The run planned only some of the trials. `tickproof join` adds those of other runs.',
  setupFailed: 'Once that is mended, capture it again with --supersede.',
  neverStarted: 'Once that is mended, `tickproof record --resume` plays it.',
  derive: '`tickproof rubric derive RUN --out FILE` freezes a rubric for the games and seeds that the run planned.',
} as const;

/** The hints that send the reader of a sheet to an audit or a review. An audit leaves them out. */
export const AUDIT_POINTERS = {
  divergence: '`tickproof audit` shows that frame and the inputs around it.',
  trueFrame: '`tickproof audit` shows the true frame.',
  lookAndSettle: 'Ask the operator to have a reviewer settle it. "tickproof audit" shows what they will see.',
  settle: 'Ask the operator to have a reviewer settle it.',
} as const;

/** An audit's page and text are read away from the call that made them, so they too are in the command line's terms. */
export const VIEWER_HINTS = {
  oneFrame: '--serve shows it.',
  sample: '--serve has them all.',
  compare: '--serve compares every frame.',
  allRows: '--serve lists all.',
  allFrames: '"tickproof audit --serve" shows every frame.',
  serveAgain: 'Run the audit with --serve again.',
  drawnWrong: 'Use --png.',
  reject: 'To reject it, put --reject in place of --rung RUNG.',
  rejectCorrection: 'To reject it, put --reject in place of --rung RUNG --correct.',
  correct: 'To overrule its rung, put --rung RUNG --correct in place of --reject.',
  regrade: 'To settle it anew, put --rung RUNG in place of --reject.',
  applyReviews: 'verify --reviews',
} as const;

/** A site's visitor has only the command line. */
export const SITE_HINTS = {
  verifyAgain: (rubric: string, trust?: string) =>
    `tickproof verify bundle.zip --rubric ${rubric}${trust ? ` --trust ${trust}` : ''}`,
} as const;

/** A worker is another process, which its operator starts from the command line. */
export const QUEUE_HINTS = {
  startWorker: (url: string) => `Start one with: tickproof worker --queue ${url}`,
  outsideRoot: "the evidence is outside the worker's --root",
} as const;
