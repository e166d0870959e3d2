// Verifying, and sheets

export type { Prices } from './model/generated/prices.js';
export type { Sheet, SheetEpisode } from './model/generated/sheet.js';
export type { Problem, ProblemCode, Verdict } from './model/problems.js';
export { sheetHtml, sheetMarkdown, sheetTable } from './report/sheet.js';
export type { SheetFiles } from './report/sheet-folder.js';
export { sheetFiles, writeSheet } from './report/write-sheet.js';
export type { EngineOptions, VerifyOptions } from './verify/options.js';
export type { ReviewSource } from './verify/read-reviews.js';
export type { Unreadable } from './verify/runs-in.js';
export { type Verified, verify, verifyEach } from './verify/verify.js';
export { type RunningWorker, startWorker, type WorkerOptions } from './verify/worker.js';

// Recording and signing

export type { Signed, SignOptions } from './bundle/sign-run.js';
export type { Cell } from './model/cell.js';
export type { CaptureOptions, CaptureResult } from './record/capture/capture.js';
export type { AgentFunction } from './record/connections/function.js';
export type { RecordedEpisode } from './record/episode.js';
export { type Joined, type JoinOptions, joinRuns } from './record/join.js';
export type { LeagueOptions, RecordedInLeague } from './record/league/attempt.js';
export type { RunOptions } from './record/open-run.js';
export { type PlayOptions, play, serveGallery } from './record/person.js';
export { type Recorded, type RecordOptions, record } from './record/record.js';
export { type GameLoop, openRecorder, type RecordedGame, type Recorder } from './record/recorder.js';
export type { Observation } from './record/session.js';

// Audits and reviews

export { type Audit, type AuditOptions, type FilmOptions, openAudit } from './audit/audit.js';
export {
  type Attachment,
  type ReviewOptions,
  type SignedReview,
  type SignReviewOptions,
  signReview,
  writeReview,
} from './audit/review.js';
export type { AuditServer } from './audit/serve.js';
export type { AuditReport } from './model/generated/audit.js';

// Leaderboards

export type { Report } from './model/generated/report.js';
export type { TerminalStyle } from './report/document/terminal.js';
export { type FormatOptions, formatReport, type ReportFormat } from './report/formats.js';
export { buildReport, type JoinedSheets, joinSheets } from './report/leaderboard.js';
export {
  eachSheet,
  type ReadSheet,
  type ReadSheetsOptions,
  readSheets,
  type SheetSource,
} from './report/read-sheets.js';

// Rubrics

export type { EditOptions } from './author/editor/edit-rubric.js';
export type { TriedRubric, TryOptions } from './author/try-rubric.js';
export { type DeriveOptions, deriveRubric } from './derive/derive-rubric.js';
export type { GameRules, LoadedRubric, Rubric, RubricFile, Screenshots } from './model/rubric.js';
export { builtInRubrics, loadRubric } from './rubric/find.js';
export { freezeRubric } from './rubric/freeze.js';
export type { RubricSource } from './rubric/source.js';

// Keys and trust

export type { TrustedKey, TrustFile } from './model/generated/trust.js';
export type { PublishedSite, SiteOptions } from './publish/publish-site.js';
export { retireTrustedKey } from './report/retire-key.js';
export type { RunDetails } from './report/site/run-page.js';
export { type SiteFiles, type SiteSource, siteFiles } from './report/site/site-files.js';
export { generateKey, type KeySource, keyFromSeed, loadKey } from './sign/keys.js';
export type { SigningKey } from './sign/seal.js';
export { addTrustedKey, type PublicKeySource, type Role, removeTrustedKey, type TrustSource } from './sign/trust.js';

// Engines and games

export { ggbenchGames } from './formats/ggbench/games/index.js';
export { type Action, formatAction, KEYS, type Key, parseAction } from './games/actions.js';
export type { Engine, Frame, FrameDigest, GameInfo, Input, LiveEngine, Outcome, Session } from './model/engine.js';
export { arcade } from './replay/arcade.js';
export { digestFrame } from './replay/frame-digest.js';
export { serveEngine } from './replay/serve.js';

// Errors, limits and the version

export {
  type ErrorCode,
  EvidenceError,
  type OptionNamer,
  ProblemError,
  TickproofError,
  UnscoredError,
  UsageError,
} from './model/errors.js';
export { LIMITS } from './model/limits.js';
export { VERSION } from './system/home.js';

// These need large packages, so each is loaded by its first call

export const signRun: typeof import('./bundle/sign-run.js').signRun = async (...args) =>
  (await import('./bundle/sign-run.js')).signRun(...args);
export const capture: typeof import('./record/capture/capture.js').capture = async (...args) =>
  (await import('./record/capture/capture.js')).capture(...args);
export const forfeitAttempt: typeof import('./record/league/attempt.js').forfeitAttempt = async (...args) =>
  (await import('./record/league/attempt.js')).forfeitAttempt(...args);
export const playInLeague: typeof import('./record/league/person.js').playInLeague = async (...args) =>
  (await import('./record/league/person.js')).playInLeague(...args);
export const recordInLeague: typeof import('./record/league/record.js').recordInLeague = async (...args) =>
  (await import('./record/league/record.js')).recordInLeague(...args);
export const editRubric: typeof import('./author/editor/edit-rubric.js').editRubric = async (...args) =>
  (await import('./author/editor/edit-rubric.js')).editRubric(...args);
export const tryRubric: typeof import('./author/try-rubric.js').tryRubric = async (...args) =>
  (await import('./author/try-rubric.js')).tryRubric(...args);
export const publishSite: typeof import('./publish/publish-site.js').publishSite = async (...args) =>
  (await import('./publish/publish-site.js')).publishSite(...args);
