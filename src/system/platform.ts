export const IS_WINDOWS = process.platform === 'win32';

/** Python's installers for Windows make no `python3`. */
export const DEFAULT_PYTHON = IS_WINDOWS ? 'python' : 'python3';

/** The exit codes of the system's shell for a program that it cannot run or cannot find. */
export const SHELL_FOUND_NOTHING = IS_WINDOWS ? [9009] : [126, 127];
