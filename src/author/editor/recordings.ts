import { basename } from 'node:path';
import { timedTrack } from '../../audit/recorded-track.js';
import type { Track, TrackFrame } from '../../audit/timeline.js';
import { stageRecording } from '../../evidence/screens/stage.js';
import { UsageError } from '../../model/errors.js';
import { encodeJpeg } from '../../system/image.js';
import { milliseconds, recordingSeconds, type VideoTable } from '../../video/chunks.js';
import type { Moment, RecordingInfo } from '../../web/editor/protocol.js';
import { type LooseEpisode, openLooseEpisode } from '../loose-episode.js';

const STILLS = 12;
const STILL_PIXELS = 200;

export const dataUrl = (type: 'jpeg' | 'png', bytes: Buffer) => `data:image/${type};base64,${bytes.toString('base64')}`;

interface OpenRecording {
  info: RecordingInfo;
  episode: LooseEpisode;
  track: Track;
  /** The page shows a frame, and then has it inspected or taken. */
  lastFrame?: TrackFrame;
}

/** The recordings that an author works from, cut as an import cuts them, so that the page shows the graded frames. */
export function openRecordings(onNotice?: (notice: string) => void) {
  const all: OpenRecording[] = [];

  function find(id: number): OpenRecording {
    const recording = all[id];
    if (!recording) throw new UsageError('That recording is not open.', { code: 'not-found' });
    return recording;
  }

  return {
    list: () => all.map(({ info }) => info),
    episodeOf: (id: number) => find(id).episode,
    /** @throws UsageError */
    async add(path: string, name = basename(path)): Promise<RecordingInfo> {
      const episode = await openLooseEpisode(async (folder) => ({
        video: await stageRecording({ path, onNotice }, folder),
      }));
      const table = episode.video as VideoTable;
      const lengthMs = milliseconds(recordingSeconds(table.chunks));
      const info = { id: all.length, name, lengthMs, width: table.width, height: table.height };
      all.push({ info, episode, track: timedTrack({ ...episode, table }) });
      return info;
    },
    async frameAt({ recording: id, at }: Moment): Promise<TrackFrame | undefined> {
      const recording = find(id);
      const { lastFrame, track } = recording;
      if (lastFrame && lastFrame.at <= at && at < lastFrame.until) return lastFrame;
      const frames: TrackFrame[] = [];
      await track.read([at], (frame) => void frames.push(frame));
      recording.lastFrame = frames[0];
      return frames[0];
    },
    async filmstrip(id: number) {
      const { info, track } = find(id);
      const apart = info.lengthMs / STILLS;
      const times = Array.from({ length: STILLS }, (_, n) => Math.floor((n + 0.5) * apart));
      const stills: { at: number; url: string }[] = [];
      const keep = async (frame: TrackFrame) => {
        stills.push({ at: frame.at, url: dataUrl('jpeg', await encodeJpeg(frame, STILL_PIXELS)) });
      };
      await track.read(times, keep, apart / 2);
      return times.flatMap((time) => stills.findLast(({ at }) => at <= time) ?? []);
    },
    close(): void {
      for (const { episode } of all) episode.remove();
    },
  };
}

export type Recordings = ReturnType<typeof openRecordings>;
