const KiB = 1024;
const MiB = 1024 * KiB;
const GiB = 1024 * MiB;

/** Every limit on what tickproof reads, with its unit. `docs/reference/limits.md` lists the same table. */
export const LIMITS = {
  /** Files in one folder or zip. */
  files: 500_000,
  /** Folders inside one another. */
  folderDepth: 32,
  /** All the files of one zip, unpacked. */
  archiveBytes: 256 * GiB,
  /** How many times larger than itself a zip may unpack, beyond the size of one log. */
  archiveExpansion: 200,
  /** Any one file of evidence. */
  fileBytes: 4 * GiB,
  /** Cells of a run or a rubric. */
  cells: 100_000,
  /** One JSON document: a manifest or a rubric. */
  jsonBytes: 64 * MiB,
  /** Values in one JSON document, counted by its brackets and commas. */
  jsonValues: 3_000_000,
  /** One sheet, which has a row for each cell. */
  sheetBytes: 256 * MiB,
  /** Values in one sheet. */
  sheetValues: 12_000_000,
  /** Arrays, objects, tags or elements inside one another, in JSON, NBT or XML. */
  nesting: 200,
  /** One seal. */
  sealBytes: 128 * MiB,
  /** One log that is read whole: inputs, frames, decisions, a hash chain. */
  logBytes: 256 * MiB,
  /** One line of a log that is streamed, or of the agent protocol. */
  lineBytes: 1 * MiB,
  /** What an agent prints in one episode, and is kept beside the run. */
  agentOutputBytes: 64 * MiB,
  /** Ticks or steps in one episode. */
  ticks: 2_000_000,
  /** Inputs in one episode. */
  inputs: 4_000_000,
  /** Actions at one tick of a native run. */
  actionsPerTick: 1000,
  /** One screenshot or recorded frame, as a file. */
  imageBytes: 64 * MiB,
  /** Pixels in one screenshot or frame. */
  framePixels: 7680 * 4320,
  /** Chunks in one recording. */
  videoChunks: 100_000,
  /** One video chunk. */
  chunkBytes: 4 * GiB,
  /** The length of one recording. */
  videoSeconds: 24 * 3600,
  /** One save file, before and after decompression. */
  saveBytes: 64 * MiB,
  /** Files in one snapshot of a save. */
  saveFiles: 10_000,
  /** One INI, YAML or TOML save file, which take far longer to read than the other formats. */
  iniBytes: 4 * MiB,
  /** Values in one save file or GeneralGameBench file. */
  saveValues: 4_000_000,
  /** Characters in the path of a save file. */
  savePath: 1024,
  /** One snapshot of a save. */
  snapshotBytes: 256 * MiB,
  /** The distinct save files of one episode, unpacked. */
  episodeSaveBytes: 4 * GiB,
  /** Models that are totalled in one episode's request ledgers. */
  models: 1000,
  /** Kinds of fee in one request. */
  fees: 16,
  /** Characters in the name of a model, a tier or a fee. */
  billedName: 300,
  /** Bad lines after which a request ledger or an input log is read no further. */
  badLines: 10_000,
  /** How long an engine in another process has for each line or frame. */
  engineSeconds: 300,
  /** How long ffmpeg may take over one chunk. */
  ffmpegSeconds: 600,
} as const;

/** A size in the unit that suits it, for messages. */
export function describeBytes(bytes: number): string {
  const [size, unit] = bytes >= GiB ? [GiB, 'GiB'] : bytes >= MiB ? [MiB, 'MiB'] : [KiB, 'KiB'];
  return `${Number((bytes / size).toFixed(1))} ${unit}`;
}
