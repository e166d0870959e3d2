import { UsageError } from '../model/errors.js';
import type { PlayOptions } from '../record/person.js';
import { command, KEY_FLAG, number, REVEAL_FLAG, text, toggle } from './flags.js';
import { notice, say } from './output.js';
import { describeEpisode, RUN_FLAGS, readPace, saveTrialsOnSignal, sayHowToResume, sayRecorded } from './recording.js';

const flags = {
  out: text("The run's folder"),
  ...RUN_FLAGS,
  port: number('The port to listen on, on this machine alone (default: any that is free)'),
  gallery: toggle('Only show the games to try, and record nothing'),
  name: text("The person's name (default: person)"),
  hardware: text('What they played on'),
  ...KEY_FLAG,
  ...REVEAL_FLAG,
};

const FOR_GALLERY = ['gallery', 'port', 'rubric'];

export const playCommand = command({
  usage: 'play',
  describe: 'Play games yourself in a browser, and write a sealed run that is a human baseline',
  flags,
  examples: [
    ['$0 play --clock 60 --out runs/me --name Me', 'Play the arcade in real time'],
    ['$0 play --gallery', 'Try any game'],
  ],
  async run(args) {
    const { play, serveGallery } = await import('../record/person.js');
    if (args.gallery) {
      const astray = Object.keys(args).find((name) => name in flags && !FOR_GALLERY.includes(name));
      if (astray) throw new UsageError(`--gallery records nothing, so it takes no --${astray}.`);
      say((await serveGallery(args)).url);
      return notice('Open that address in a browser. Ctrl-C stops the gallery.');
    }
    if (args.out === undefined)
      throw new UsageError("Give the run's folder as --out, or only try games with --gallery.");
    await sayHowToResume();
    const options: PlayOptions = {
      ...args,
      out: args.out,
      pace: readPace(args),
      onNotice: notice,
      onTrial: saveTrialsOnSignal(),
      onReady(url) {
        say(url);
        notice('Open that address in a browser. No clock runs until you press Start.');
      },
      onEpisode: (episode, done, total) => notice(`[${done}/${total}] ${describeEpisode(episode)}`),
    };
    const { league } = args;
    if (!league) return sayRecorded(await play(options));
    sayRecorded(await (await import('../record/league/person.js')).playInLeague({ ...options, league }));
  },
});
