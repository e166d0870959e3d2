import { enhanceTables } from '../ui/enhance-tables.js';

enhanceTables();
