import { extname } from 'node:path';
import { Command, Option } from 'commander';
import { Detector } from '../../api/detector';
import { throwIfAborted, unlessAborted } from '../../base/abort';
import { HalfboxError } from '../../base/errors';
import { identityOf } from '../../base/files';
import { invalid } from '../../base/invalid';
import type { DetectorOptions } from '../../base/types';
import { isImage, isVideo } from '../../image/find-images';
import { warmUpDecoder } from '../../image/warm-up';
import { addDetectorFlags, type DetectorFlags, toOptions } from '../detector-flags';
import { familyFile } from '../family-flag';
import { interruptibly } from '../interrupt';
import { localModel } from '../local-model';
import { printWarning } from '../output';
import { parseNumber } from '../parse';
import { Progress } from '../progress';
import { idsFrom, ownIds } from './coco-ids';
import { makeRoomForVideo, namesVideo } from './drawn-video';
import { type Format, type FormatName, FORMATS } from './formats';
import { findInputs, isVideoInput } from './inputs';
import {
  addPictureFlags,
  checkPicturesSuit,
  type PictureFlags,
  planPictures,
} from './picture-flags';
import { Pictures } from './pictures';
import { report } from './report';
import { toFile, toFolder, toStdout } from './sinks';
import { sweep } from './sweep';
import { trackSteps } from './track-steps';
import {
  addVideoFlags,
  checkVideosSuit,
  isCounting,
  planReading,
  planTracking,
  thresholdForTracking,
  type VideoFlags,
} from './video-flags';

interface Flags
  extends DetectorFlags, PictureFlags, VideoFlags, Pick<DetectorOptions, 'precision'> {
  json?: boolean;
  format?: FormatName;
  output?: string;
  overwrite?: boolean;
  withScores?: boolean;
  annotations?: string;
}

function formatOf(flags: Flags): FormatName {
  const { json, format, output = '', annotations, withScores } = flags;
  const implied = (['json', 'jsonl', 'csv'] as const).find(
    (name) => extname(output).toLowerCase() === `.${name}`,
  );
  const name = json ? 'json' : (format ?? implied ?? (isCounting(flags) ? 'events' : 'table'));
  if (annotations && name !== 'coco') throw invalid('--format', 'coco with --annotations', name);
  if (withScores && name !== 'yolo') throw invalid('--format', 'yolo with --with-scores', name);
  return name;
}

/** Images and videos that are not looked for among the inputs, but that someone may ask for. */
const OTHER_MEDIA =
  /\.(jpe|jp2|jxl|mpo|apng|svg|p[bgnp]m|pam|tga|ico|exr|dng|psd|pdf|3g2|asf|f4v|ivf|m2v|m3u8|ogg|qt|vob)$/i;

function checkTakesText(output: string): void {
  if (!isImage(output) && !isVideo(output) && !OTHER_MEDIA.test(output)) return;
  throw new HalfboxError(
    'FILE_UNWRITABLE',
    `Cannot write ${output}: --output saves text, such as results.json or results.csv. ` +
      'To save each image or frame with its boxes, give --draw.',
  );
}

async function identitiesOf(
  paths: readonly (string | undefined)[],
): Promise<Set<string | undefined>> {
  const identities = new Set<string | undefined>();
  for (const path of paths) if (path) identities.add(await identityOf(path));
  return identities;
}

async function run(model: string, paths: string[], flags: Flags): Promise<void> {
  const { output, annotations } = flags;
  const formatName = formatOf(flags);
  // For YOLO text it is a folder, which may well be named after a video.
  if (output && formatName !== 'yolo') checkTakesText(output);
  const plan = planPictures(flags, formatName === 'yolo');
  const [reading, tracking] = [planReading(flags), planTracking(flags, formatName)];
  const options = await toOptions(flags);
  const modelPath = await localModel(model);
  const detector = new Detector(modelPath, options);
  const inputs = await findInputs(paths);
  const { files } = inputs;
  if (formatName === 'yolo' && !output && (files.length > 1 || files.some(isVideoInput))) {
    throw invalid('--output', 'a folder for YOLO text of more than one image', output);
  }

  checkVideosSuit(files, tracking, formatName);
  if (plan.drawings && (await namesVideo(flags.draw, files, output))) {
    plan.video = { path: plan.drawings.folder, options: plan.drawings.options };
    plan.drawings = undefined;
  }

  if (!files.every(isVideoInput)) warmUpDecoder();

  await interruptibly(async (signal) => {
    const info = await unlessAborted(detector.ready, signal);
    const { task, labels, warnings } = info;
    checkPicturesSuit(flags, info);
    const cocoIds = annotations ? await idsFrom(annotations, files, labels) : ownIds();
    const settings = [modelPath, flags.labels, familyFile(flags.family), annotations];
    const toProtect =
      output || flags.draw || flags.crop ? [...settings, '/dev/stdin', ...files] : [];
    const identities = await identitiesOf(toProtect);
    if (plan.video) await makeRoomForVideo(plan.video.path, identities, flags.overwrite);
    const pictures = await Pictures.open(plan, identities);
    throwIfAborted(signal);
    warnings.forEach(printWarning);
    const progress = new Progress();
    const openSink = formatName === 'yolo' ? toFolder : toFile;
    const { withScores, keypointThreshold } = flags;
    const isTracking = tracking !== undefined;
    const format: Format = FORMATS[formatName]({
      task,
      cocoIds,
      withScores,
      keypointThreshold,
      isTracking,
    });
    const setup = {
      inputs: identities,
      overwrite: flags.overwrite,
      end: format.end ?? '',
      progress,
    };
    const sink = output ? await openSink(output, setup) : toStdout(setup);
    const isStdoutFree =
      output &&
      formatName !== 'events' &&
      (await identityOf(output)) !== (await identityOf('/dev/stdout'));
    const aside =
      isCounting(flags) && isStdoutFree
        ? { format: FORMATS.events(), sink: toStdout(setup) }
        : undefined;
    const scoreThreshold = tracking && thresholdForTracking(flags, info);
    const steps = sweep(detector, inputs, { signal, reading, scoreThreshold });
    await report(tracking ? trackSteps(steps, tracking) : steps, inputs, {
      format,
      sink,
      aside,
      pictures,
      progress,
    });
  });
  await detector.close();
}

export function detectCommand(): Command {
  const command = new Command('detect')
    .description('find objects in images and videos')
    .argument('<model>', 'an ONNX file')
    .argument(
      '<inputs...>',
      'images, videos, cameras, URLs of videos, folders, patterns, or - for an image or a list of files on stdin',
    )
    .addOption(
      new Option('--format <name>', 'of the results (default: table)').choices(
        Object.keys(FORMATS),
      ),
    )
    .addOption(new Option('--json', 'the same as --format json').conflicts('format'))
    .option('-o, --output <path>', 'write the results to a file, or YOLO text to a folder')
    .option('--overwrite', 'replace YOLO text files, or a video, that exist')
    .option('--with-scores', "end each line of YOLO text with the box's score")
    .option('--annotations <file>', 'a COCO file whose ids the COCO results should use');
  addVideoFlags(addPictureFlags(command))
    .option('--precision <name>', 'auto, fp16 or fp32 (default: auto)')
    .option('--score-threshold <number>', 'keep scores above this', parseNumber);
  return addDetectorFlags(command).action(run);
}
