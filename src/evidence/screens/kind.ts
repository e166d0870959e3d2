import type { VideoRules } from '../../model/rubric.js';
import type { CapturedKind } from '../kind.js';
import { ladderFaults } from '../ladder-faults.js';

/** Result screens, read from a recording. */
export const screens: CapturedKind<VideoRules> = {
  check: 'screens',
  table: 'video',
  faults: ladderFaults,
  tryRules: async (...given) => (await import('../../screens/try-rules.js')).tryScreens(...given),
  screenshots: ({ screens, ladder }) => [
    ...Object.values(screens).flatMap(({ like, digits = [] }) => [like, ...digits.map((sample) => sample.like)]),
    ...ladder.flatMap(({ reads }) => reads?.like ?? []),
  ],
  grade: async (...given) => (await import('./grade.js')).gradeScreens(...given),
  loose: { noun: 'a recording', isFolder: false },
  stage: async (evidence, _, folder) => ({
    video: await (await import('./stage.js')).stageRecording(evidence, folder),
  }),
};
