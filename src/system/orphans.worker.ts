// The guard in child.ts runs this when a thread has gone and left children running.
import { type Family, killFamily, removeScratch } from './family.js';

const families: Family[] = JSON.parse(String(process.argv[2]));
await Promise.all(families.map(killFamily));
families.forEach(removeScratch);
