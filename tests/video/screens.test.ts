// These run in one process, and so share its Tesseract and its compiled code, which cost more than most tests do.
import { describe } from 'vitest';

// This comes first, as it needs a Tesseract that has read nothing.
describe('OCR', () => import('./screens/ocr.js'));
describe('grading', () => import('./screens/grading.js'));
describe('finding', () => import('./screens/finding.js'));
describe('hiding', () => import('./screens/hidden.js'));
describe('freezing', () => import('./screens/try-screens.js'));
