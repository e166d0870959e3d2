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
  secretWords: (rules) => [
    ...Object.values(rules.screens).flatMap(({ like, text }) => [like, text]),
    ...rules.ladder.flatMap(({ name, reads }) => (reads ? [name, reads.text] : [name])),
  ],
  grade: async (...given) => (await import('./grade.js')).gradeScreens(...given),
};
