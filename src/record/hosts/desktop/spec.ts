import type { DesktopRules } from '../../../model/desktop.js';

/** One trial and its rules, as plain data. */
export interface DesktopSpec {
  host: 'desktop';
  game: string;
  /** The trial's number, where there are several. */
  seed: string | null;
  rules: DesktopRules;
}
