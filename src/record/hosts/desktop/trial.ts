// The half of a trial that keeps the game, and seals what it shows and saves.
import { randomUUID } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Decision } from '../../../formats/native/decision-log.js';
import { readLog } from '../../../formats/native/json-lines.js';
import { EPISODE, INPUT_EVENTS } from '../../../formats/native/layout.js';
import { distinct } from '../../../model/collections.js';
import { screenOf, setUpDigest } from '../../../model/desktop.js';
import { messageOf, type OptionNamer, UsageError } from '../../../model/errors.js';
import { validate } from '../../../model/generated/capture-state.js';
import type { Ending } from '../../../model/generated/episode.js';
import { conform } from '../../../model/json.js';
import { globsOf } from '../../../saves/globs.js';
import { describeMilestones } from '../../../saves/read.js';
import { packError } from '../../../system/packed-error.js';
import { within } from '../../../system/within.js';
import { startXvfb, type XServer } from '../../../system/x11-server.js';
import { checkDisplay, type Display } from '../../../video/write/display.js';
import {
  addFirstSnapshot,
  addSnapshot,
  checkpoint,
  evidenceOf,
  isLastSnapshot,
  type OpenCapture,
  type Save,
} from '../../capture/open-capture.js';
import { recordDisplay, SPENT_SECONDS } from '../../capture/recording.js';
import { type SaveFolder, saveNow } from '../../capture/watch-save.js';
import { playerFault } from '../../session.js';
import { readDecisions } from '../engine/past.js';
import type { Evidence, OpenEpisode } from '../host.js';
import { type Channel, openChannel } from './channel.js';
import { openDesktop } from './desktop.js';
import { homeOf, keepHome, makeHome, removeHome, resetHome, saveFolderIn } from './home.js';
import { installAdvice, installedPackages } from './packages.js';
import type { DesktopSpec } from './spec.js';
import { type Desktop, takeSteps } from './steps.js';

/** What the half that plays is told. A trial that cannot be played has its ending already. */
export type TrialPast =
  | { ending: Ending; evidence: Evidence }
  | { channel: string; env: XServer['env']; seconds: number; inputs: number; decisions: Decision[] };

/** How long the screen is still recorded after the agent has gone, for what its last input brings about. */
const LINGER_MS = 2000;
/** How long a game may take to write its save and exit. */
const QUIT_MS = 20_000;

function leftOpen(cause: string): UsageError {
  const hint = (option: OptionNamer) => `Go on with ${option('resume')}.`;
  return new UsageError(`${cause} The trial is left open, and what was sealed is kept.`, { code: 'unavailable', hint });
}

const packed = (error: unknown) => packError(error instanceof UsageError ? error : leftOpen(messageOf(error)));

export class Trial {
  private readonly capture: OpenCapture;
  private readonly save: SaveFolder | undefined;
  /** Ends the recording. */
  private readonly over = new AbortController();
  private server: XServer | undefined;
  private desktop: Desktop | undefined;
  private channel: Channel | undefined;
  private recording: Promise<void> | undefined;
  private onGone: (() => void) | undefined;

  constructor(
    private readonly spec: DesktopSpec,
    private readonly episode: OpenEpisode,
  ) {
    const { rules } = spec;
    const { writer } = episode;
    const { pausedBy: _, ...sealed } = writer.progress.state;
    const saves = rules.evidence === 'saves' ? { globs: globsOf(rules), snapshots: [] } : undefined;
    const hosted = { begunAt: new Date().toISOString(), setUp: setUpDigest(rules), packages: [] };
    const fresh = { seconds: 0, logs: {}, saves, hosted };
    this.capture = { episode: writer, state: conform({ ...fresh, ...sealed }, validate, `The seal of ${writer.id}`) };
    if (rules.evidence === 'saves') this.save = { folder: saveFolderIn(homeOf(this.capture), rules), rules };
  }

  /** Starts the game, and holds it still until the agent is ready. */
  async prepare(): Promise<TrialPast> {
    const { capture, spec, episode } = this;
    const { rules } = spec;
    const { state } = capture;
    const inputs = await this.catchUp();
    if (episode.resumed) episode.writer.interrupted({ seconds: state.seconds });
    const hasHome = existsSync(homeOf(capture));
    if (state.seconds > rules.budgetSeconds - SPENT_SECONDS) {
      if (hasHome) await this.sealLateSave();
      return { ending: { how: 'budget' }, evidence: evidenceOf(capture) };
    }

    const goesOn = state.seconds > 0;
    const packages = installedPackages(rules);
    if (!goesOn) resetHome(capture, rules);
    else if (!hasHome) this.replaceHome();
    const server = await startXvfb({ ...screenOf(rules), forSandbox: true, sharedMemory: true });
    this.server = server;
    let save = await this.readSave();
    let desktop = await this.open(server, homeOf(capture), goesOn);
    if (typeof desktop === 'string' && goesOn && (await this.startsAfresh(server))) {
      // The home is given up only after a second failure, since the first may have been chance.
      desktop = await this.open(server, homeOf(capture), true);
      if (typeof desktop === 'string') {
        keepHome(capture);
        this.replaceHome();
        save = await this.readSave();
        desktop = await this.open(server, homeOf(capture), true);
      }
      // The fault is then in what play left, which no later resume could put right.
      if (typeof desktop === 'string') {
        const { cause } = playerFault('setup-failed', `The game would not start again from its save. ${desktop}`);
        return { ending: { how: 'game-over', cause }, evidence: evidenceOf(capture) };
      }
    }
    if (typeof desktop === 'string') {
      const { cause } = playerFault('setup-failed', desktop);
      return { ending: { how: 'setup-failed', cause: cause + installAdvice(packages) }, evidence: { wallSeconds: 0 } };
    }
    this.desktop = desktop;
    desktop.program.signal('SIGSTOP');

    const display = await checkDisplay(server.env.DISPLAY, server.env.XAUTHORITY);
    if (state.hosted)
      state.hosted.packages = distinct([...state.hosted.packages, ...packages], (each) => JSON.stringify(each));
    if (save) addFirstSnapshot(capture, save);
    checkpoint(capture);
    const channel = this.listen(desktop, display);
    return { channel, env: server.env, seconds: state.seconds, inputs, decisions: readDecisions(episode.writer) };
  }

  /** Ends whatever still runs. The home stays only for a resume. */
  async release(): Promise<void> {
    this.channel?.close();
    this.over.abort();
    try {
      await this.recording?.catch(() => {});
      await this.desktop?.program.stop();
      await this.server?.stop();
      if (this.episode.writer.progress.files.has(EPISODE)) removeHome(homeOf(this.capture));
    } finally {
      this.onGone?.();
    }
  }

  /** The game may then be further back than play had brought it, or be rid of a bad position, so the sheet is told. */
  private replaceHome(): void {
    const { capture } = this;
    const { hosted, seconds } = capture.state;
    if (hosted) hosted.homesLost = [...new Set([...(hosted.homesLost ?? []), seconds])];
    checkpoint(capture);
    resetHome(capture, this.spec.rules);
  }

  private async readSave(): Promise<Save | undefined> {
    return this.save && saveNow(this.save);
  }

  /** The recorder may have been killed between the game's last save and its seal. A half-written one is left out. */
  private async sealLateSave(): Promise<void> {
    if (!this.save) return;
    const files = await saveNow(this.save);
    if ((await describeMilestones(files, this.save.rules)) !== null) addFirstSnapshot(this.capture, files);
  }

  /** Starts the game, for the first time or `again`. Gives why it did not start, if so. */
  private open(server: XServer, home: string, again: boolean): Promise<Desktop | string> {
    const { rules } = this.spec;
    const { start = [], restart = start, relaunch = rules.launch } = rules.desktop ?? {};
    const job = { command: again ? relaunch : rules.launch, rules, home, server, secrets: this.episode.secrets };
    return openDesktop(job, again ? restart : start);
  }

  /** Whether this machine can start the game at all. The trial's own home is not touched. */
  private async startsAfresh(server: XServer): Promise<boolean> {
    const home = `${homeOf(this.capture)}.fresh`;
    try {
      makeHome(home, this.spec.rules);
      const desktop = await this.open(server, home, false);
      if (typeof desktop !== 'string') await desktop.program.stop();
      return typeof desktop !== 'string';
    } finally {
      removeHome(home);
    }
  }

  /** Counts the inputs so far. The last may be later than the last seal, and its time was used all the same. */
  private async catchUp(): Promise<number> {
    const { episode, state } = this.capture;
    episode.append(INPUT_EVENTS, '');
    let inputs = 0;
    await readLog(INPUT_EVENTS, createReadStream(join(episode.folder, INPUT_EVENTS)), `${episode.id}/${INPUT_EVENTS}`, {
      entry: ({ seconds }) => {
        inputs++;
        state.seconds = Math.max(state.seconds, Math.min(seconds, this.spec.rules.budgetSeconds));
      },
    });
    return inputs;
  }

  private listen(desktop: Desktop, display: Display): string {
    const name = `tickproof-trial-${randomUUID()}`;
    const channel = openChannel(name);
    this.channel = channel;
    void channel.hear('start').then(() => {
      this.recording = this.record(desktop, display, channel);
      this.recording.catch((error: unknown) => {
        for (const kind of ['started', 'interrupted'] as const) channel.send(kind, packed(error));
      });
    });
    void channel.hear('stop').then(async () => channel.send('stopped', await this.finish(desktop).catch(packed)));
    return name;
  }

  private async record({ program }: Desktop, display: Display, channel: Channel): Promise<void> {
    const { budgetSeconds, heldOut } = this.spec.rules;
    let failure: UsageError | undefined;
    void program.exit.then(({ how, wasKilled }) => {
      if (this.over.signal.aborted) return;
      // A game that the system killed, or that crashed, has not had its say.
      if (wasKilled) failure = leftOpen(`The game ${how}.`);
      else channel.send('interrupted', { how: 'game-over', cause: `The game ${how}.` });
      this.over.abort();
    });
    const interrupt = () => {
      if (this.over.signal.aborted) return;
      channel.send('interrupted', packed(leftOpen('The game was stopped.')));
      this.over.abort();
    };
    const job = {
      budgetSeconds,
      save: this.save,
      isDiscreet: heldOut !== undefined,
      signal: this.over.signal,
      onRecording: () => {
        program.signal('SIGCONT');
        channel.send('started', true);
        this.onGone = this.episode.onTrial?.(interrupt);
      },
      // Nothing that the game does while the last chunk is sealed may count.
      onStop: () => program.signal('SIGSTOP'),
    };
    const stop = await recordDisplay(job, this.capture, display, []);
    this.over.abort();
    // A game exits by itself when its display goes, and may be the first to show it.
    const death = this.server && (await within(0, this.server.exited));
    if (death || stop === 'lost')
      throw leftOpen(`The game's display or its recording failed${death ? `: ${death}` : ''}.`);
    if (failure) throw failure;
  }

  private async finish(desktop: Desktop): Promise<Evidence> {
    const { capture, recording, save } = this;
    if (recording) {
      await within(LINGER_MS, recording);
      this.over.abort();
      await recording;
      desktop.program.signal('SIGCONT');
      await takeSteps(desktop, this.spec.rules.desktop?.quit ?? ['signal TERM']);
    }
    // Where no save is graded, it matters only to a resume, and a game that will not go need not be waited for.
    await desktop.program.stop(recording ? (save ? QUIT_MS : LINGER_MS) : 0);
    const files = recording && (await this.readSave());
    if (files && !isLastSnapshot(capture, files)) addSnapshot(capture, 'interval', files);
    checkpoint(capture);
    return evidenceOf(capture);
  }
}
