import type { Sheet } from '../model/generated/sheet.js';

type Facts = Pick<Sheet, 'trust' | 'isolation' | 'origins' | 'episodes' | 'problems' | 'latency' | 'cost'>;

/** What a sheet shows and what it does not, in plain words. */
export function stateProofs(facts: Facts): Pick<Sheet, 'proves' | 'doesNotProve'> {
  const { trust, isolation, origins, episodes, problems, latency, cost } = facts;
  const verified = episodes.filter(({ verdict }) => verdict === 'verified');
  const replayed = verified.some(({ engine }) => engine);
  const watched = verified.some(({ ladder, video }) => ladder && video);
  const saved = verified.some(({ ladder, video }) => ladder && !video);
  const whole = problems.length === 0 && episodes.every(({ verdict }) => verdict !== 'rejected');
  const attested = trust === 'attested';
  const inLeague = attested && isolation === 'league';
  const said = (sentences: (string | false)[]) => sentences.filter((sentence) => sentence !== false);
  const proves = said([
    whole && trust !== 'unsigned' && 'The files that were checked have not changed since they were sealed.',
    replayed && 'In each verified replay, the logged inputs give the outcome shown.',
    watched && 'Each verified recording shows the result screens listed, unless a review says otherwise.',
    saved && 'Each verified save meets the rungs listed, unless a review says otherwise.',
    inLeague &&
      'A league in the trust file states that it kept the seeds, the clock and the key, and that each game was played live, once, from its pictures.',
    attested &&
      !inLeague &&
      'A recorder in the trust file states that it ran the agent, with no way for it to reach the key, the seeds or the state of the game.',
  ]);
  const doesNotProve = said([
    trust === 'unsigned' && 'That the files are as the benchmark wrote them: nothing is signed.',
    attested
      ? "That the recorder's statement is true. Who played, how fast and after how many tries rest on it."
      : 'Who made the inputs, how fast, or after how many tries.',
    inLeague &&
      "Which model played, or that no person did. The agent ran on its entrant's machine, and its name, its labels and its cost are the entrant's word.",
    attested && !isolation && 'That the agent was isolated: tickproof did not start it, or did not isolate it.',
    origins.includes('simulated') &&
      'That anything was played in real time: a built-in agent ran in simulated time, and could see the state of the game.',
    origins.includes('human') && 'That a person played: a program can use the same page.',
    (watched || saved) && 'That a recording or a save came from honest play: either can be edited before it is sealed.',
    (latency !== null || cost !== null) &&
      'That response times and token counts are true: they are what the recorder logged.',
  ]);
  return { proves: proves.length > 0 ? proves : ['Nothing beyond the verdicts listed.'], doesNotProve };
}
