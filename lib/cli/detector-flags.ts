import type { Command } from 'commander';
import { detectorOptionsIn } from '../api/options';
import type { DetectorOptions } from '../base/types';
import { readLabels } from '../eval/label-file';
import { FAMILY_FLAG, readFamily } from './family-flag';
import { addGraphFlags } from './graph-flags';
import { parseClasses, parseNumber, parseSize } from './parse';

export interface DetectorFlags extends Omit<DetectorOptions, 'family' | 'labels' | 'precision'> {
  family?: string;
  labels?: string;
  tile?: boolean;
  tileSize?: number;
  tileOverlap?: number;
}

export const INPUT_SIZE_FLAG = [
  '--input-size <size>',
  'such as 416 or 640x384, for a dynamic model',
  parseSize,
] as const;

/** What detect and eval share, but for --precision and --score-threshold, whose defaults differ. */
export function addDetectorFlags(command: Command): Command {
  return addGraphFlags(command)
    .option('--iou-threshold <number>', 'suppress overlaps above this', parseNumber)
    .option('--max-detections <count>', 'keep at most this many per image', parseNumber)
    .option('--classes <list>', 'ids or labels to keep, separated by commas', parseClasses)
    .option('--class-agnostic', 'let different classes suppress each other')
    .option('--multi-label', 'let one box have several classes')
    .option('--no-multi-label', 'give each box only its best class')
    .option('--labels <file>', 'a text file with the name of one class on each line')
    .option(...FAMILY_FLAG)
    .option(...INPUT_SIZE_FLAG)
    .option('--rect', "pad a dynamic model's input only up to its stride")
    .option('--no-rect', "pad a dynamic model's input to its whole size")
    .option('--tile', 'look for small objects in tiles of a large image')
    .option('--tile-size <pixels>', "a tile's side (default: the model's input)", parseNumber)
    .option('--tile-overlap <share>', 'how much tiles overlap (default: 0.2)', parseNumber)
    .option('--full-decode', 'decode even a large JPEG at its full size')
    .option('--max-pixels <count>', 'refuse larger images (default: 250000000)', parseNumber)
    .option('--threads <count>', 'threads for inference (default: one per core)', parseNumber)
    .option('--concurrency <count>', 'runs in the network at once (default: 1)', parseNumber)
    .option('--batch-size <count>', 'images in one run, if the model can batch', parseNumber);
}

export async function toOptions(flags: DetectorFlags): Promise<DetectorOptions> {
  const { tile, tileSize: size, tileOverlap: overlap } = flags;
  return {
    ...detectorOptionsIn(flags),
    family: await readFamily(flags.family),
    labels: flags.labels === undefined ? undefined : await readLabels(flags.labels),
    tile: (tile ?? size ?? overlap) !== undefined && { size, overlap },
  };
}
