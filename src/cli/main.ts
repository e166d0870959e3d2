import yargs from 'yargs';
import { UsageError } from '../model/errors.js';
import { VERSION } from '../system/home.js';
import { delayOptimising, ownProcess } from '../system/v8.js';
import { auditCommand } from './audit.js';
import { captureCommand } from './capture.js';
import { disputeCommand, disputesCommand } from './dispute.js';
import { doctorCommand } from './doctor.js';
import { forfeitCommand } from './forfeit.js';
import { joinCommand } from './join.js';
import { keygenCommand } from './keygen.js';
import { leagueCommand } from './league.js';
import { fail, outliveClosedPipes } from './output.js';
import { playCommand } from './play.js';
import { recordCommand } from './record.js';
import { reportCommand } from './report.js';
import { reviewCommand } from './review.js';
import { rubricCommand } from './rubric.js';
import { signCommand } from './sign.js';
import { submitCommand } from './submit.js';
import { trustCommand } from './trust.js';
import { verifyCommand } from './verify.js';
import { workerCommand } from './worker.js';

const COMMANDS = [
  verifyCommand,
  recordCommand,
  playCommand,
  captureCommand,
  joinCommand,
  signCommand,
  auditCommand,
  reviewCommand,
  reportCommand,
  rubricCommand,
  keygenCommand,
  trustCommand,
  workerCommand,
  leagueCommand,
  submitCommand,
  disputeCommand,
  disputesCommand,
  forfeitCommand,
  doctorCommand,
];

export async function main(args: string[]): Promise<void> {
  outliveClosedPipes();
  ownProcess();
  delayOptimising();
  // Node's own exit code for these is 1, which here means a rejection.
  process.on('uncaughtException', (error) => {
    fail(error);
    process.exit();
  });
  try {
    // yargs drops a lone dash from a list, and would leave what it stood for unchecked.
    if (args.includes('-'))
      throw new UsageError('A lone - is not understood: tickproof reads no standard input. Give a path, or --FLAG=-.');
    await yargs(args)
      .scriptName('tickproof')
      .usage('tickproof checks the evidence behind a game-playing benchmark score.\n\nUsage: $0 <command>')
      .parserConfiguration({
        'parse-numbers': false,
        'parse-positional-numbers': false,
        'camel-case-expansion': false,
        'dot-notation': false,
      })
      .detectLocale(false)
      .command(COMMANDS)
      .completion('completion', 'Print a script for bash or zsh completion')
      .demandCommand(1, 'Give a command.')
      .strict()
      .recommendCommands()
      .version(VERSION)
      .alias('help', 'h')
      .epilogue('Exit codes: 0 scored, 1 rejected, 2 wrong call or unreadable input, 3 no suite score.')
      .wrap(Math.min(120, process.stdout.columns ?? 100))
      .exitProcess(false)
      .fail((message, error) => {
        throw error && error.name !== 'YError'
          ? error
          : new UsageError(`${message.replace(/\s+/g, ' ').replace(/([^.?])$/, '$1.')} See --help.`);
      })
      .parseAsync();
  } catch (error) {
    fail(error);
  }
}
