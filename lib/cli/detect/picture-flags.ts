// The flags for drawings and crops.
import { type Command, InvalidArgumentError } from 'commander';
import { CROP_OPTIONS } from '../../api/crop';
import { DRAW_OPTIONS } from '../../api/draw';
import { invalid } from '../../base/invalid';
import { checkOptions } from '../../base/schemas';
import type { DrawOptions, ModelInfo } from '../../base/types';
import { abridged } from '../../base/words';
import { parseNumber } from '../parse';
import type { PicturePlan } from './pictures';

export interface PictureFlags extends Omit<DrawOptions, 'format' | 'guides'> {
  draw?: string;
  crop?: string;
  cropPadding?: number;
  cutOut?: boolean;
}

function parseColours(text: string): DrawOptions['colors'] {
  // The commas of rgb(1, 2, 3) separate nothing.
  const items = text.split(/,(?![\d\s.,%]*\))/).map((item) => item.trim());
  if (!text.includes('=')) return items;
  return Object.fromEntries(
    items.map((item) => {
      const [, label, colour] = /^(.*?)\s*=\s*([^=]*)$/.exec(item) ?? [];
      if (label && colour) return [label, colour];
      throw new InvalidArgumentError('Give colours as in red,blue or as in person=red,car=blue.');
    }),
  );
}

function parseSkeleton(text: string): DrawOptions['skeleton'] {
  return (text === 'none' ? [] : text.split(',')).map((item) => {
    const [, from, to] = /^\s*(\d+)-(\d+)\s*$/.exec(item) ?? [];
    if (!from) throw new InvalidArgumentError('Give pairs of keypoints, such as 0-1,1-2, or none.');
    return [Number(from), Number(to)];
  });
}

export function addPictureFlags(command: Command): Command {
  return command
    .option(
      '--draw <path>',
      'save each image in this folder, or a video as this file, with its detections drawn',
    )
    .option('--colors <list>', 'such as red,#0080ff by class, or person=red', parseColours)
    .option('--line-width <pixels>', 'of boxes and skeletons, or 0 for none', parseNumber)
    .option('--captions', 'draw labels and scores, even with --blur')
    .option('--no-captions', 'draw no labels or scores')
    .option('--blur', 'hide each detection in the drawings')
    .option('--skeleton <pairs>', 'the keypoints to join, such as 0-1,1-2', parseSkeleton)
    .option('--keypoint-threshold <number>', 'hide keypoints below it (default: 0.5)', parseNumber)
    .option('--crop <folder>', "save each detection's pixels there")
    .option('--crop-padding <pixels>', 'add this much on each side of a crop', parseNumber)
    .option('--cut-out', 'make all but the mask transparent in a crop');
}

/** A flag that would do nothing is refused: someone who gives --blur must get hidden faces. */
function checkHasFolder(
  name: string,
  folder: string | undefined,
  flags: Record<string, unknown>,
): void {
  const given = Object.keys(flags).find((flag) => flags[flag] !== undefined);
  if (given && !folder) throw invalid(name, `a folder with ${given}`, folder);
}

/** `labelsKeypoints` says whether the results have a use for --keypoint-threshold too. */
export function planPictures(flags: PictureFlags, labelsKeypoints: boolean): PicturePlan {
  const { colors, lineWidth, captions, blur, skeleton, keypointThreshold, maxPixels } = flags;
  const { draw, crop, cropPadding: padding, cutOut } = flags;
  checkHasFolder('--draw', draw, {
    '--blur': blur,
    '--colors': colors,
    '--line-width': lineWidth,
    [captions ? '--captions' : '--no-captions']: captions,
    '--skeleton': skeleton,
    '--keypoint-threshold': labelsKeypoints ? undefined : keypointThreshold,
  });
  checkHasFolder('--crop', crop, { '--crop-padding': padding, '--cut-out': cutOut });
  const drawing = { colors, lineWidth, captions, blur, skeleton, keypointThreshold, maxPixels };
  const cropping = { padding, cutOut, maxPixels };
  checkOptions(DRAW_OPTIONS, drawing);
  checkOptions(CROP_OPTIONS, cropping);
  return {
    drawings: draw ? { folder: draw, options: drawing } : undefined,
    crops: crop ? { folder: crop, options: cropping } : undefined,
  };
}

export function checkPicturesSuit(
  { colors, cutOut }: PictureFlags,
  { task, labels }: ModelInfo,
): void {
  if (cutOut && task !== 'segment')
    throw invalid("the model's task", "'segment' with --cut-out", task);
  const named = typeof colors === 'object' && !Array.isArray(colors) ? Object.keys(colors) : [];
  const unknown = named.find((label) => labels.length > 0 && !labels.includes(label));
  if (unknown) throw invalid('a label in --colors', `one of ${abridged(labels, 10)}`, unknown);
}
