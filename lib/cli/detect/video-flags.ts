// The flags for reading video, tracking and counting.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { READ_VIDEO_OPTIONS } from '../../api/read-video';
import { invalid } from '../../base/invalid';
import { checkOptions } from '../../base/schemas';
import type { ModelInfo, Point, ReadVideoOptions } from '../../base/types';
import type { CounterOptions } from '../../tracking/types';
import { printWarning } from '../output';
import { parseNumber } from '../parse';
import { Follower, type Place, type TrackingPlan } from './follower';
import { isVideoInput } from './inputs';

export interface VideoFlags extends Pick<
  ReadVideoOptions,
  'live' | 'fps' | 'reconnect' | 'maxPixels'
> {
  track?: boolean;
  line?: Place[];
  zone?: Place[];
  anchor?: CounterOptions['anchor'];
  maxAge?: number;
  startScore?: number;
  trails?: boolean;
}

const placeParser =
  (kind: string, fits: (points: number) => boolean, example: string) =>
  (text: string, earlier: Place[] = []): Place[] => {
    const [, name = `${kind} ${earlier.length + 1}`, list = ''] = /^(?:(.+)=)?(.*)$/s.exec(text)!;
    const numbers = list
      .trim()
      .split(/\s*[,;\s]\s*/)
      .map((item) => (item ? Number(item) : NaN));
    if (!numbers.every(Number.isFinite) || numbers.length % 2 || !fits(numbers.length / 2))
      throw new InvalidArgumentError(`Give ${example}.`);
    if (earlier.some((place) => place.name === name))
      throw new InvalidArgumentError(`Give each ${kind} a name of its own.`);
    // Fractions of the frame would pass for a speck in its corner, which nothing ever crosses.
    if (numbers.every((value) => Math.abs(value) <= 1))
      throw new InvalidArgumentError('Give pixels, and not fractions of the frame.');
    const points = numbers.flatMap((x, i): Point[] => (i % 2 ? [] : [{ x, y: numbers[i + 1]! }]));
    return [...earlier, { name, points }];
  };

const parseLine = placeParser(
  'line',
  (count) => count === 2,
  'two points, such as 0,300,640,300 or door=0,300,640,300',
);
const parseZone = placeParser(
  'zone',
  (count) => count >= 3,
  'three or more points, such as 0,0,200,0,100,150',
);

export function addVideoFlags(command: Command): Command {
  return command
    .option('--track', 'give each object in a video an id that follows it')
    .option('--line <points>', 'count crossings of [name=]x1,y1,x2,y2; may be repeated', parseLine)
    .option(
      '--zone <points>',
      'count stays in [name=]x1,y1,x2,y2,x3,y3...; may be repeated',
      parseZone,
    )
    .addOption(
      new Option('--anchor <point>', 'of a box, for counting (default: center)').choices([
        'center',
        'bottom',
      ]),
    )
    .option('--max-age <seconds>', 'how long an unseen object keeps its id', parseNumber)
    .option('--start-score <number>', 'the least score that starts a track', parseNumber)
    .option('--no-trails', 'draw no line behind each track')
    .option('--fps <number>', 'take at most this many frames from each second', parseNumber)
    .option('--live', 'drop frames to keep up (default: for cameras and RTSP)')
    .option('--no-live', 'take every frame')
    .option('--no-reconnect', 'stop when a live source is lost');
}

export const isCounting = ({ line, zone }: VideoFlags): boolean => Boolean(line ?? zone);

export function planReading({ live, fps, reconnect, maxPixels }: VideoFlags): ReadVideoOptions {
  return checkOptions(READ_VIDEO_OPTIONS, {
    ...{ live, fps, reconnect, maxPixels },
    onReconnect: ({ error, seconds }) =>
      printWarning(`${error.message.replace(/\.$/, '')}. Trying again in ${seconds} s.`),
  } satisfies ReadVideoOptions);
}

/** Gives nothing if no flag asks for tracks. */
export function planTracking(
  flags: VideoFlags & { blur?: boolean },
  format: string,
): TrackingPlan | undefined {
  const { track, line: lines = [], zone: zones = [], anchor, maxAge, startScore, trails } = flags;
  if (!isCounting(flags) && (anchor || format === 'events'))
    throw invalid(
      '--line or --zone',
      `given with ${anchor ? '--anchor' : '--format events'}`,
      undefined,
    );
  if (!track && !isCounting(flags) && format !== 'mot') {
    if (maxAge === undefined && startScore === undefined && trails) return undefined;
    throw invalid('--track', 'given with --max-age, --start-score or --no-trails', undefined);
  }
  const plan = {
    lines,
    zones,
    anchor,
    maxAgeSeconds: maxAge,
    startScore,
    trails: Boolean(trails),
    blur: Boolean(flags.blur),
  };
  // Refuses a bad shape or number before the model loads.
  new Follower(plan, '');
  return plan;
}

export function checkVideosSuit(
  files: readonly string[],
  tracking: TrackingPlan | undefined,
  format: string,
): void {
  const image = files.find((file) => !isVideoInput(file));
  if (tracking && image) throw invalid('each input', 'a video or a camera, for tracking', image);
  if (format === 'mot' && files.length > 1)
    throw invalid('the inputs', 'one video with --format mot, whose rows name no file', files);
}

/** Weak boxes carry a track through the frames where its object is partly hidden. */
const TRACKING_THRESHOLD = 0.1;

export function thresholdForTracking(
  { scoreThreshold }: { scoreThreshold?: number },
  { fixedOptions }: ModelInfo,
): number | undefined {
  return (
    scoreThreshold ?? (fixedOptions.includes('scoreThreshold') ? undefined : TRACKING_THRESHOLD)
  );
}
