import { Command } from 'commander';
import { invalid } from '../base/invalid';
import { printable } from '../base/printable';
import { check, choice } from '../base/schemas';
import { evaluateEach } from '../eval/evaluate';
import type { Accuracy, Evaluation, Matched } from '../eval/types';
import { addDetectorFlags, type DetectorFlags, toOptions } from './detector-flags';
import { interruptibly } from './interrupt';
import { localModel } from './local-model';
import { formatTable, printError, printWarning, toJson } from './output';
import { parseNumber } from './parse';
import { Progress } from './progress';

interface Flags extends DetectorFlags {
  annotations?: string;
  precision?: string[];
  json?: boolean;
  report?: string;
  keypointSigmas?: number[];
}

const share = (value: number | null | undefined): string => value?.toFixed(4) ?? '-';

const ACCURACY_ROWS: [title: string, figure: (accuracy: Accuracy) => number | null][] = [
  ['mAP', ({ mAP }) => mAP],
  ['mAP50', ({ mAP50 }) => mAP50],
  ['mAP75', ({ mAP75 }) => mAP75],
  ['mAP, small', ({ bySize }) => bySize.small],
  ['mAP, medium', ({ bySize }) => bySize.medium],
  ['mAP, large', ({ bySize }) => bySize.large],
];

const SHAPE_WORDS = [
  ['masks', 'mask'],
  ['keypoints', 'keypoint'],
  ['rotated', 'rotated'],
] as const;

type Row = [title: string, cell: (result: Evaluation) => string];

const ANALYSIS_ROWS: Row[] = [
  ['best F1', ({ analysis }) => share(analysis?.best.f1)],
  ['at score threshold', ({ analysis }) => String(analysis?.best.scoreThreshold)],
];

const RUN_ROWS: Row[] = [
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
    `objects      ${listed([objects.scored, 'scored'], [objects.crowds, 'left out as crowds'], [objects.difficult ?? 0, 'left out as difficult'], [objects.repeated, 'left out as repeats'], [objects.inOtherClasses, 'left out by --classes'], [objects.inFailedImages, 'left out with unreadable images'])}`,
  ].map(printable);
}

/** What was scored, each with the word that tells it from the other. */
function measuresOf(
  results: readonly Evaluation[],
): [prefix: string, pick: (result: Evaluation) => Accuracy | null | undefined][] {
  const shape = SHAPE_WORDS.find(([name]) => results.some((result) => result[name] !== undefined));
  if (!shape) return [['', (result) => result]];
  return [
    ['box ', (result) => result],
    [`${shape[1]} `, (result) => result[shape[0]]],
  ];
}

function formatResults(results: readonly Evaluation[], precisions: readonly string[]): string[] {
  const [first, measures] = [results[0]!, measuresOf(results)];
  const byClass = measures.flatMap(([prefix, pick]) => {
    const classes = pick(first)?.byClass.map(({ label, objects }, i) => [
      printable(label),
      String(objects),
      ...results.map((result) => share(pick(result)?.byClass[i]?.mAP)),
    ]);
    const head = [`${prefix}mAP by class`, 'objects', ...precisions];
    return classes ? [...formatTable([head, ...classes], 1), ''] : [];
  });
  const rows = [
    ...measures.flatMap(([prefix, pick]) =>
      ACCURACY_ROWS.map(([title, figure]): Row => [
        prefix + title,
        (result) => {
          const accuracy = pick(result);
          return share(accuracy && figure(accuracy));
        },
      ]),
    ),
    ...(first.analysis ? ANALYSIS_ROWS : []),
    ...RUN_ROWS,
  ];
  return [
    ...formatMatched(first.matched),
    '',
    ...byClass,
    ...formatTable(
      [['', ...precisions], ...rows.map(([title, cell]) => [title, ...results.map(cell)])],
      1,
    ),
    ...(first.report ? ['', `The report is in ${printable(first.report)}`] : []),
  ];
}

/** Each curve gets one line, and not a hundred. No text in JSON has a line break. */
const formatJson = (value: unknown): string =>
  toJson(value, 2).replace(/\[\n[\s\d.,enul+-]+\]/g, (list) => list.replace(/\s/g, ''));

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
  const { report, json: analysis, keypointSigmas } = flags;
  const options = { ...(await toOptions(flags)), annotations, report, analysis, keypointSigmas };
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
    const byTitle = Object.fromEntries(titles.map((title, i) => [title, results[i]]));
    if (!flags.json) console.log(formatResults(results, titles).join('\n'));
    else console.log(formatJson(results.length === 1 ? results[0] : byTitle));
  });
}

export function evalCommand(): Command {
  const command = new Command('eval')
    .description(
      "measure a model's mAP on labelled images, for boxes, masks, keypoints or rotated boxes",
    )
    .argument('<model>', 'an ONNX file')
    .argument(
      '[images...]',
      "a data.yaml or a data set's folder; or folders, files or patterns of images",
    )
    .option(
      '--annotations <path>',
      'a COCO JSON file, a data.yaml, or the folder of a data set or of YOLO or DOTA labels',
    )
    .option('--report <folder>', 'write a page with curves, confusions and the worst images')
    .option('--json', "print the results as JSON, with the report's figures")
    .option(
      '--keypoint-sigmas <list>',
      "each keypoint's tolerance, separated by commas (default: COCO's)",
      (text) => text.split(',').map((each) => parseNumber(each.trim())),
    )
    .option(
      '--precision <names>',
      'auto, fp16, fp32, or both side by side (default: auto)',
      (text, earlier: string[] = []) => [...earlier, ...text.split(',').map((name) => name.trim())],
    )
    .option('--score-threshold <number>', 'keep scores above this (default: 0.001)', parseNumber);
  return addDetectorFlags(command).action(run);
}
