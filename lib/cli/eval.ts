import { Command } from 'commander';
import { invalid } from '../base/invalid';
import { printable } from '../base/printable';
import { check, choice } from '../base/schemas';
import { evaluateEach } from '../eval/evaluate';
import type { Evaluation, Matched } from '../eval/types';
import { addDetectorFlags, type DetectorFlags, toOptions } from './detector-flags';
import { interruptibly } from './interrupt';
import { localModel } from './local-model';
import { formatTable, printError, printJson, printWarning } from './output';
import { parseNumber } from './parse';
import { Progress } from './progress';

interface Flags extends DetectorFlags {
  annotations?: string;
  precision?: string[];
  json?: boolean;
}

const share = (value: number | null | undefined): string => value?.toFixed(4) ?? '-';

const ROWS: [title: string, cell: (result: Evaluation) => string][] = [
  ['mAP', ({ mAP }) => share(mAP)],
  ['mAP50', ({ mAP50 }) => share(mAP50)],
  ['mAP75', ({ mAP75 }) => share(mAP75)],
  ['mAP, small', ({ bySize }) => share(bySize.small)],
  ['mAP, medium', ({ bySize }) => share(bySize.medium)],
  ['mAP, large', ({ bySize }) => share(bySize.large)],
  ['images', (result) => String(result.pictures)],
  ['detections', ({ detections }) => String(detections)],
  ['score threshold', ({ scoreThreshold }) => String(scoreThreshold ?? "the model's")],
  ['inference ms, p50', ({ inferenceMs }) => inferenceMs.toFixed(1)],
  ['images per second', ({ picturesPerSecond }) => picturesPerSecond.toFixed(1)],
];

function formatMatched(matched: Matched): string[] {
  const { format, annotations, namesFrom, images, classesBy, classes, objects } = matched;
  /** The first count always, and the others unless they are 0. */
  const listed = (...counts: [number, string][]): string =>
    counts
      .flatMap(([count, what], i) => (count > 0 || i === 0 ? `${count} ${what}` : []))
      .join(', ');
  const known = classes.filter(({ classIds }) => classIds.length > 0).length;
  const names = namesFrom && namesFrom !== annotations ? `, with names from ${namesFrom}` : '';
  const unlabelled = format === 'coco' ? 'not listed and left out' : 'with no label file';
  return [
    `annotations  ${format.toUpperCase()}, ${annotations}${names}`,
    `images       ${listed([images.withObjects, 'with objects'], [images.empty, 'labelled as empty'], [images.unlabelled, unlabelled], [images.notFound, 'not found'])}`,
    `classes      ${listed([known, `matched by ${classesBy}`], [classes.length - known, 'that the model lacks'])}`,
    `objects      ${listed([objects.scored, 'scored'], [objects.crowds, 'left out as crowds'], [objects.repeated, 'left out as repeats'], [objects.inOtherClasses, 'left out by --classes'], [objects.inFailedImages, 'left out with unreadable images'])}`,
  ].map(printable);
}

function formatReport(results: readonly Evaluation[], precisions: readonly string[]): string[] {
  const classes = results[0]!.byClass.map(({ label, objects }, i) => [
    printable(label),
    String(objects),
    ...results.map(({ byClass }) => share(byClass[i]?.mAP)),
  ]);
  return [
    ...formatMatched(results[0]!.matched),
    '',
    ...formatTable([['mAP by class', 'objects', ...precisions], ...classes], 1),
    '',
    ...formatTable(
      [['', ...precisions], ...ROWS.map(([title, cell]) => [title, ...results.map(cell)])],
      1,
    ),
  ];
}

async function run(model: string, images: string[], flags: Flags): Promise<void> {
  const names = (flags.precision ?? ['auto']).flatMap((name) =>
    name === 'both' ? ['fp32', 'fp16'] : name,
  );
  const precisions = [...new Set(names)].map((name) =>
    check(
      '--precision',
      choice(names.length > 1 ? ['fp32', 'fp16'] : ['auto', 'fp32', 'fp16']),
      name,
    ),
  );
  const [sources, annotations] =
    images.length > 0 ? [images, flags.annotations] : [flags.annotations, undefined];
  if (sources === undefined)
    throw invalid('the data set', 'a data.yaml, a folder, or images with --annotations', sources);
  const options = { ...(await toOptions(flags)), annotations };
  const path = await localModel(model);
  await interruptibly(async (signal) => {
    const progress = new Progress();
    const onProgress = ({ done, total }: { done: number; total: number }): void =>
      progress.update(done, total);
    const results = await evaluateEach(
      path,
      sources,
      { ...options, signal, onProgress },
      precisions,
    ).finally(() => progress.stop());

    const failures = new Map(
      results.flatMap(({ failed }) => failed).map(({ file, error }) => [file, error]),
    );
    failures.forEach((error) => printError(error));
    new Set(results.flatMap(({ warnings }) => warnings)).forEach(printWarning);
    // Those asked for, since a quantised model, for one, stays as it is in both.
    const titles = results.length > 1 ? precisions : [results[0]!.precision];
    if (!flags.json) console.log(formatReport(results, titles).join('\n'));
    else if (results.length === 1) printJson(results[0]);
    else printJson(Object.fromEntries(results.map((result, i) => [titles[i], result])));
  });
}

export function evalCommand(): Command {
  const command = new Command('eval')
    .description("measure a model's COCO mAP on labelled images")
    .argument('<model>', 'an ONNX file')
    .argument(
      '[images...]',
      "a data.yaml or a data set's folder; or folders, files or patterns of images",
    )
    .option(
      '--annotations <path>',
      'a COCO JSON file, a data.yaml, or the folder of a data set or of YOLO labels',
    )
    .option('--json', 'print the results as JSON')
    .option(
      '--precision <names>',
      'auto, fp16, fp32, or both side by side (default: auto)',
      (text, earlier: string[] = []) => [...earlier, ...text.split(',').map((name) => name.trim())],
    )
    .option('--score-threshold <number>', 'keep scores above this (default: 0.001)', parseNumber);
  return addDetectorFlags(command).action(run);
}
