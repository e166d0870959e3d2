// The guard in child.ts runs this when a thread has gone and left children running.
import { cleanUp, type Family, killFamily, removeScratch } from './family.js';

const families: Family[] = JSON.parse(String(process.argv[2]));
// Whoever sees the processes gone should find their folders gone too. One that is still being written goes afterwards.
await Promise.allSettled(families.map(async (family) => removeScratch(family)));
await Promise.all(families.map(killFamily));
families.forEach(cleanUp);
families.forEach(removeScratch);
