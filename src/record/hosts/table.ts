import { type DesktopSpec, desktopHost } from './desktop/host.js';
import { engineHost } from './engine/host.js';
import type { EngineSpec } from './engine/match.js';
import type { Host } from './host.js';

/** A cell with its rules, as its host planned it. */
export type CellSpec = EngineSpec | DesktopSpec;

export const HOSTS: Record<CellSpec['host'], Host<CellSpec>> = {
  engine: engineHost,
  desktop: desktopHost,
};
