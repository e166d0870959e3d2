import type { VideoRules } from '../../model/rubric.js';
import type { CapturedKind } from '../kind.js';
import { ladderFaults } from '../ladder-faults.js';

/** Result screens, read from a recording. */
export const screens: CapturedKind<VideoRules> = {
  check: 'screens',
  table: 'video',
  faults: ladderFaults,
  tryRules: async (...given) => (await import('../../screens/try-rules.js')).tryScreens(...given),
  screenshots: (rules) => Object.values(rules.screens).map(({ like }) => like),
  grade: async (...given) => (await import('./grade.js')).gradeScreens(...given),
};
