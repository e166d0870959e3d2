import { clockTime, count } from '../model/wording.js';
import type { CaptureResult } from '../record/capture/options.js';
import { command, needed, number, REVEAL_FLAG, SIGNER_FLAGS, text, toggle } from './flags.js';
import { EXIT, exitWith, notice, STOP_SIGNALS, say } from './output.js';

const counted = (n: number, noun: string) => (n === 0 ? [] : [count(n, noun)]);

function report(result: CaptureResult, out: string): void {
  const { id, ended, stoppedBy, seconds, budgetSeconds, chunks, snapshots, empty } = result;
  const time = chunks > 0 ? [`${clockTime(seconds)} of ${clockTime(budgetSeconds)}`] : [];
  const parts = [...time, ...counted(chunks, 'chunk'), ...counted(snapshots, 'snapshot')];
  const held = parts.length > 0 ? `: ${parts.join(', ')}` : '';
  if (ended === null) {
    say(`Stopped ${id} in ${out}${held}.`);
    if (stoppedBy === 'request') return;
    notice('It is unscored while it is open. Go on with --resume, or close it with --end finished.');
    exitWith(EXIT.noScore);
    return;
  }
  say(`Sealed ${id} in ${out} (${ended === 'budget' ? 'the time is up' : ended})${held}.`);
  if (seconds > budgetSeconds + 1) notice(`Nothing after ${clockTime(budgetSeconds)} will count.`);
  if (empty.length > 0) notice(`Still to play: ${[...new Set(empty)].join(', ')}.`);
}

export const captureCommand = command({
  usage: 'capture',
  describe: 'Seal the recording or the save of a game that cannot be replayed',
  flags: {
    rubric: needed("A built-in rubric's name or a frozen rubric's file"),
    game: needed("The game's name in the rubric, or its alias"),
    trial: number('Which trial it is, where the rubric asks for several'),
    out: needed("The run's folder"),
    display: text('Record this X display, such as :0, until the time budget is used'),
    file: text('Import a finished recording, such as MP4, Matroska or WebM'),
    saves: text("The folder of the game's save"),
    'start-saves': text('For an import, the save as it was before play (default: no files)'),
    inputs: text("The agent's log of inputs, as JSON lines"),
    requests: text("The agent's ledger of requests, as JSON lines"),
    resume: toggle('Go on with an open episode, for the rest of its budget'),
    end: {
      ...text('Close an open episode, also one that is still being recorded'),
      choices: ['finished', 'setup-failed'],
    },
    supersede: text('Play a filled cell again, for this reason. The old attempt is kept and disclosed'),
    'chunk-seconds': number('The length of a chunk (default: 10 for a display, 60 for a file)'),
    ...SIGNER_FLAGS,
    ...REVEAL_FLAG,
  },
  examples: [
    ['$0 capture --rubric cup.json --game football --out runs/a --display :0', 'Record a game as it is played'],
    ['$0 capture --rubric cup.json --game football --out runs/a --end finished', 'Finish before the time is up'],
    ['$0 capture --rubric minecraft --game minecraft --out runs/b --saves world', 'Import a save'],
  ],
  async run(args) {
    const [{ capture }, { loadKey }] = await Promise.all([
      import('../record/capture/capture.js'),
      import('../sign/keys.js'),
    ]);
    const stop = new AbortController();
    const onRecording = (secondsLeft: number, id: string) => {
      // Until now a signal ends the program as usual. From here the open chunk is worth closing first.
      for (const signal of STOP_SIGNALS) process.on(signal, () => stop.abort());
      notice(`Recording ${id}, with ${clockTime(secondsLeft)} left. Ctrl-C stops it, and --resume goes on.`);
    };
    const result = await capture({
      ...args,
      startSaves: args['start-saves'],
      chunkSeconds: args['chunk-seconds'],
      key: loadKey(args.key, notice),
      signal: stop.signal,
      onRecording,
      onNotice: notice,
    });
    report(result, args.out);
  },
});
