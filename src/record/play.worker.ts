import { type Simulation, simulate } from './built-in.js';
import { liveEngine } from './fixtures.js';

export default async (job: Simulation) => simulate(await liveEngine(job.fixture.engine), job);
