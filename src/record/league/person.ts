import { parsePace } from '../../model/pace.js';
import { browser } from '../connections/browser/connection.js';
import { PERSON, type PlayOptions, playInTurn, withPage } from '../person.js';
import { collect, enterLeague, type LeagueOptions, type RecordedInLeague } from './attempt.js';
import { playInAttempt, playRemote } from './record.js';

/** Lets a person play an attempt on a league in a browser. Its run is a human baseline. @throws UsageError */
export function playInLeague(options: PlayOptions & LeagueOptions): Promise<RecordedInLeague> {
  return withPage(options, async (page) => {
    const entered = await enterLeague(options, {
      defaultName: PERSON.defaultName,
      timing: browser.timing,
      origin: 'human',
    });
    const { agent, rubric, pace, episodes, state } = entered.attempt;
    const run = { player: agent.name, rubric: rubric.name, pace: parsePace(pace), hasGallery: false };
    const games = episodes.map(({ game, result }) => ({ name: game, result }));
    const playOne = (place: number) =>
      playInAttempt(entered, place, (session) => playRemote(session, { via: 'browser', tab: page.tab }));
    if (state === 'open') await playInTurn(page, run, games, playOne, options);
    return collect(entered, options.out);
  });
}
