import { Command } from 'commander';
import { Detector } from '../detector/detector';
import { HalfboxError } from '../errors';
import { decodeImage } from '../image/decode';
import { printable } from '../printable';
import type { DetectorOptions, DetectResult } from '../types';
import { Drawings } from './drawings';
import { addGraphFlags } from './graph-flags';
import { readLabels } from './labels';
import { localModel } from './local-model';
import { counted, formatTable, printError, printJson } from './output';
import { parseClasses, parseNumber, parseSize } from './parse';
import { listPictures } from './pictures';

interface Flags extends Omit<DetectorOptions, 'labels'> {
  labels?: string;
  json?: boolean;
  draw?: string;
}

type Found = DetectResult & { file: string; drawing?: string };
type Failed = { file: string; error: { code: string; message: string } };

function printFound({ file, width, height, detections, drawing }: Found): void {
  const count = counted(detections.length, 'detection');
  const rows = detections.map(({ label, score, box }) => [
    printable(label),
    score.toFixed(2),
    ...[box.x1, box.y1, box.x2, box.y2].map((edge) => edge.toFixed(0)),
  ]);
  const table = rows.length > 0 ? [['label', 'score', 'x1', 'y1', 'x2', 'y2'], ...rows] : [];
  console.log(`${printable(file)} (${width} × ${height}): ${count}`);
  for (const line of formatTable(table, 1)) console.log(`  ${line}`);
  if (drawing) console.error(`Saved ${printable(drawing)}`);
}

async function detectIn(detector: Detector, file: string): Promise<Found> {
  return { file, ...(await detector.detect(file)) };
}

async function run(model: string, paths: string[], flags: Flags): Promise<void> {
  const results: (Found | Failed)[] = [];
  const fail = (file: string, error: unknown): [] => {
    if (!(error instanceof HalfboxError)) throw error;
    printError(error);
    results.push({ file, error: { code: error.code, message: error.message } });
    return [];
  };

  const labels = flags.labels === undefined ? undefined : await readLabels(flags.labels);
  const detector = new Detector(await localModel(model), { ...flags, labels });
  try {
    await detector.ready;
    const listings = paths.map((path) => listPictures(path).catch((e: unknown) => fail(path, e)));
    const files = (await Promise.all(listings)).flat();
    const drawings = flags.draw ? await Drawings.open(flags.draw, files) : undefined;
    let next: Promise<Found> | undefined;
    for (const [i, file] of files.entries()) {
      const current = next ?? detectIn(detector, file);
      // The next picture is decoded while this one runs, and its failure waits for its turn.
      next = i + 1 < files.length ? detectIn(detector, files[i + 1]!) : undefined;
      next?.catch(() => undefined);
      try {
        const found = await current;
        if (drawings)
          found.drawing = await drawings.save(
            file,
            await decodeImage(file, flags.maxPixels),
            found.detections,
          );
        if (flags.json) results.push(found);
        else printFound(found);
      } catch (error) {
        fail(file, error);
      }
    }
    if (flags.json) printJson(results);
  } finally {
    await detector.close();
  }
}

export function detectCommand(): Command {
  return addGraphFlags(new Command('detect'))
    .description('find objects in pictures')
    .argument('<model>', 'an ONNX file')
    .argument('<pictures...>', 'picture files, or folders of them')
    .option('--json', 'print one JSON array, with an entry for each picture')
    .option('--draw <folder>', 'save each picture there, with its boxes drawn')
    .option('--precision <name>', 'auto, fp16 or fp32 (default: auto)')
    .option('--score-threshold <number>', 'keep scores above this', parseNumber)
    .option('--iou-threshold <number>', 'suppress overlaps above this', parseNumber)
    .option('--max-detections <count>', 'keep at most this many per picture', parseNumber)
    .option('--classes <list>', 'ids or labels to keep, separated by commas', parseClasses)
    .option('--class-agnostic', 'let different classes suppress each other')
    .option('--multi-label', 'let one box have several classes')
    .option('--no-multi-label', 'give each box only its best class')
    .option('--labels <file>', 'a text file with the name of one class on each line')
    .option('--family <name>', 'the family of a model that is not recognised')
    .option('--input-size <size>', 'such as 416 or 640x384, for a dynamic model', parseSize)
    .option('--rect', "pad a dynamic model's input only up to its stride")
    .option('--full-decode', 'decode even a large JPEG at its full size')
    .option('--max-pixels <count>', 'refuse larger pictures (default: 250000000)', parseNumber)
    .option('--threads <count>', 'threads for inference (default: one per core)', parseNumber)
    .action(run);
}
