import { jsonText } from '../report/text.js';
import { command, needed, toggle } from './flags.js';
import { LEAGUE_FLAGS, linkTo } from './league-link.js';
import { print, say, terminalStyle } from './output.js';

export const disputeCommand = command({
  usage: 'dispute <run> <episode>',
  describe: "Ask a league's reviewers to look at an episode",
  positionals: {
    run: needed("The run's id, its page's address, or your copy of the run or of its sheet"),
    episode: needed("The episode's id"),
  },
  flags: { ...LEAGUE_FLAGS, reason: needed("What is wrong. The run's page shows this") },
  async run({ run, episode, league, key, reason }) {
    const { dispute } = await import('../league/client/dispute.js');
    const { answer, ...opened } = await dispute(await linkTo(league, key), run, episode, reason);
    const what = `Your dispute of ${opened.episode}, in the run ${opened.run},`;
    say(answer ? `${what} was answered by ${answer.reviewer}: ${answer.reason}` : `${what} waits for a reviewer.`);
  },
});

export const disputesCommand = command({
  usage: 'disputes',
  describe: "List what waits for a league's reviewers",
  flags: { ...LEAGUE_FLAGS, json: toggle('Print the list as JSON') },
  async run({ league, key, json }) {
    const [{ listCases }, { section, table }, { toTerminal }, { shortDigest }] = await Promise.all([
      import('../league/client/review.js'),
      import('../report/document/blocks.js'),
      import('../report/document/terminal.js'),
      import('../report/figures.js'),
    ]);
    const cases = await listCases(await linkTo(league, key));
    if (json) return print(jsonText(cases));
    const { disputes, doubts } = cases;
    if (disputes.length + doubts.length === 0) return say('Nothing waits for a reviewer.');
    type Case = (typeof doubts)[number];
    const place = [
      { name: 'Run', of: ({ run }: Case) => run },
      { name: 'Episode', of: ({ episode }: Case) => episode },
      { name: 'Rubric', of: ({ rubric }: Case) => shortDigest(rubric) },
    ];
    const disputed = table<(typeof disputes)[number]>(disputes, [
      ...place,
      { name: 'By', of: ({ entrant }) => entrant },
      { name: 'Reason', of: ({ reason }) => reason },
    ]);
    const blocks = [...section('Disputed', disputed), ...section('Needs review', table(doubts, place))];
    print(toTerminal(blocks, terminalStyle()));
  },
});
