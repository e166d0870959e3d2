import { resolve } from 'node:path';
import type { Audit } from '../audit/audit.js';
import { UsageError } from '../model/errors.js';
import { parseTime } from '../model/position.js';
import { jsonText } from '../report/text.js';
import { command, JUDGE_FLAGS, judgeOptions, needed, number, text, toggle } from './flags.js';
import { linkTo, refuseWithLeague } from './league-link.js';
import { exitWith, fail, notice, print, say, terminalStyle, VERDICT_EXITS } from './output.js';
import { progressBar } from './progress.js';

function parseAt(at: string | undefined): number | undefined {
  const milliseconds = at === undefined ? undefined : parseTime(at);
  if (milliseconds === null)
    throw new UsageError(`--at takes a time such as 1:02:03 or 0:00:12.5, and "${at}" is not one.`);
  return milliseconds === undefined ? undefined : milliseconds / 1000;
}

async function film(audit: Audit, file: string, around: number | undefined): Promise<string> {
  const bar = await progressBar('frames');
  return audit.writeMp4(file, { around, onProgress: bar.update }).finally(bar.clear);
}

async function serveUntilStopped(audit: Audit, port: number | undefined, tell: (url: string) => void): Promise<void> {
  const server = await audit.serve(port);
  let stop = () => {};
  const stopped = new Promise<void>((asked) => {
    stop = asked;
  });
  // While these listen, the handlers that clean up after ffmpeg and engines leave the exit to this command.
  process.on('SIGINT', stop).on('SIGTERM', stop);
  notice('The viewer is at this address, for this machine only, until Ctrl-C:');
  tell(server.url);
  await stopped;
  await server.close();
  process.off('SIGINT', stop).off('SIGTERM', stop);
}

async function fromLeague(url: string, args: { path: string; key?: string; rubric?: string }) {
  refuseWithLeague(args, ['trust', 'require-trusted', 'reviews']);
  const { fetchCase } = await import('../league/client/review.js');
  const found = await fetchCase(await linkTo(url, args.key), args.path, args.rubric);
  return { ...found, options: { ...found.options, inLeague: { url, run: found.run, key: args.key } } };
}

export const auditCommand = command({
  usage: 'audit <path> <episode>',
  describe: 'Look into one episode, frame by frame',
  positionals: { path: needed('A run or a bundle'), episode: needed("The episode's id") },
  flags: {
    json: toggle('Print the audit as JSON'),
    tick: number('The tick to look at (default: the trouble)'),
    at: text('The time to look at, as H:MM:SS'),
    png: text('Write that frame to this file'),
    html: text('Write the viewer to this file, which opens offline'),
    mp4: text('Write the episode, with its inputs drawn on, to this file'),
    around: number('With --mp4, film only this many seconds on each side'),
    serve: toggle('Serve the viewer on this machine, with every frame'),
    port: number('The port for --serve (default: any that is free)'),
    ...JUDGE_FLAGS,
    reviews: text('A folder of signed reviews to apply'),
    league: text("A league's URL. The path is then the id of one of its runs"),
    key: text("With --league: a reviewer's key. The default is your own"),
  },
  examples: [
    ['$0 audit fixtures/runs/disputed bricks-0 --html audit.html', 'See where an episode parts from its replay'],
    ['$0 audit runs/cup football --rubric cup.json --at 1:02:03 --serve', 'Seek anywhere in a long recording'],
  ],
  async run(args) {
    const { png, html, mp4, around, port, tick, reviews } = args;
    if (around !== undefined && mp4 === undefined) throw new UsageError('--around goes with --mp4.');
    if (port !== undefined && !args.serve) throw new UsageError('--port goes with --serve.');
    const files = [png, html, mp4].filter((file) => file !== undefined);
    if (new Set(files.map((file) => resolve(file))).size < files.length)
      throw new UsageError('Give each output a file of its own.');
    const options = { ...judgeOptions(args), reviews, tick, seconds: parseAt(args.at), onNotice: notice };
    if (args.key !== undefined && args.league === undefined) throw new UsageError('--key goes with --league.');
    const remote = args.league === undefined ? undefined : await fromLeague(args.league, args);
    const { openAudit } = await import('../audit/audit.js');
    const audit = await openAudit(remote?.path ?? args.path, args.episode, { ...options, ...remote?.options });
    try {
      for (const file of files) audit.checkOutput(file);
      exitWith(VERDICT_EXITS[audit.report.verdict]);
      print(args.json ? jsonText(audit.report) : audit.text(terminalStyle()));
      // One output that cannot be made does not cost the others.
      const wrote = (file: string, what: Promise<string>) =>
        what.then((it) => notice(`Wrote ${it} to ${file}. Keep it private.`), fail);
      if (png !== undefined) await wrote(png, audit.writePng(png));
      if (html !== undefined)
        await wrote(
          html,
          audit.writeHtml(html).then(() => 'the viewer'),
        );
      if (mp4 !== undefined) await wrote(mp4, film(audit, mp4, around));
      if (args.serve) await serveUntilStopped(audit, port, args.json ? notice : say);
    } finally {
      await audit.close();
      remote?.close();
    }
  },
});
