// Builds the Detector's private graph: pixels ─▶ Letterbox ─▶ network ─▶ Detect ─▶ detections.
import { definedOnly } from '../base/defined';
import { invalid } from '../base/invalid';
import type { Change, Description, Precision, Size } from '../base/types';
import { COCO_LABELS } from '../families/coco';
import { checkClassCount } from '../families/limits';
import { describedLabels, isVariant, recognise } from '../families/recognise';
import { STORED_MATCH, storedDescription } from '../families/stored-description';
import { UNCHANGED } from '../geometry/mapping';
import type { RewriteOptions } from '../graph/passes/pass';
import { runPasses } from '../graph/passes/run';
import { Builder, int } from '../onnx/build';
import { DataType, isStandard, type Model } from '../onnx/ir';
import { prune } from '../onnx/prune';
import type { Scope } from '../onnx/scope';
import { TASKS } from '../tasks/table';
import { arithmeticOf } from './arithmetic';
import { attachHead } from './attach-head';
import { attachInput } from './attach-input';
import { declareBatchItems, makeBatchItems, settleBatch } from './batch-items';
import { chooseRecipe, givenInput } from './choose-recipe';
import { examine } from './examine';
import { fixInputShape } from './fix-input-shape';
import { nameHostNodes } from './host-nodes';
import { chooseFit, followsAnyShape, type NetworkInput, ownLongestSide } from './network-input';
import { checkOtherInputs } from './other-inputs';
import type { DetectorPlan } from './plan';
import { checkFitsTask } from './task-fit';
import { chooseRectStride } from './rect';
import { suitToInput } from './suit-recipe';
import { overrideDefaults, overrideInput, refuseResizing } from './variant';
import { listWarnings } from './warnings';

const { float16 } = DataType;

/** Small, and with other ratios than each other. */
const DYNAMIC_TEST_SIZES = [
  { width: 192, height: 64 },
  { width: 128, height: 256 },
];

export interface CompileOptions extends RewriteOptions {
  family?: string | Description;
  labels?: string[];
  inputSize?: Size;
  rect?: boolean;
  batchSize?: number;
}

function chooseLabels(
  classes: number | undefined,
  given: readonly string[] | undefined,
  named: string[] | undefined,
  usual: readonly string[] | undefined,
): string[] {
  if (classes === undefined) return [...(given ?? named ?? [])];
  if (given && given.length !== classes) {
    throw invalid('labels', `one for each of the model's ${classes} classes`, given.length);
  }
  const fitting = [given, named, usual, COCO_LABELS].find((labels) => labels?.length === classes);
  return Array.from({ length: classes }, (_, id) => fitting?.[id] ?? String(id));
}

/** Converters often keep an fp32 input in front of fp16 layers. */
function networkPrecision(scope: Scope, input: NetworkInput): Precision {
  const layers = scope.graph.nodes.filter((node) => isStandard(node, 'Conv'));
  const names = [input.value.name, ...layers.flatMap(({ outputs }) => outputs)];
  return names.some((name) => scope.type(name) === float16) ? 'fp16' : 'fp32';
}

export function compileDetector(
  model: Model,
  options: CompileOptions,
  folder: string | undefined,
): { plan: DetectorPlan; changes: Change[] } {
  const { graph } = model;
  const { evidence, input, names, changes } = examine(model, options, folder);
  const { scope } = evidence;
  const chosen = options.family ?? storedDescription(model);
  const variant = isVariant(chosen) ? chosen : undefined;
  const wantedSize = options.inputSize ?? variant?.input?.size;
  const recognised = recognise({ ...evidence, sizeIsGiven: !!wantedSize }, chosen);
  const { family, head } = recognised;
  const { basis, reasons } = chosen === options.family ? recognised : STORED_MATCH;
  checkClassCount(head.classes);
  const choice = chooseRecipe(scope, input, recognised, chosen);
  const ownPreprocessing = overrideInput(choice.recipe, variant?.input);
  const { fit, inputSize } = chooseFit(scope, input, ownPreprocessing, wantedSize);
  if (fit === 'own') refuseResizing(variant?.input);
  const preprocessing = suitToInput(scope, input, { ...ownPreprocessing, fit }, givenInput(chosen));
  checkFitsTask(head.task, preprocessing);
  const ownResizing = fit === 'own' && {
    longestSide: ownLongestSide(scope, input),
    followsAnyShape: followsAnyShape(scope, input),
  };
  const precision = networkPrecision(scope, input);

  const { task: taskName = 'detect' } = head;
  const task = TASKS[taskName];
  const builder = new Builder(model);
  const batchSize = settleBatch(input, head, preprocessing, options.batchSize);
  const rectStride = chooseRectStride(scope, input, preprocessing, {
    rect: options.rect ?? (options.provider.takesPlainNetwork ? false : undefined),
    inputSize,
    batchSize,
  });
  checkOtherInputs(input, inputSize);
  const batchItems = makeBatchItems(builder, batchSize, task);
  const { feeds } = batchItems[0]!;
  const attached = attachHead(scope, builder, feeds, head, input.value.name);
  for (const [i, item] of batchItems.entries()) {
    const selector = {
      op: attached.op,
      inputs: { ...item.feeds, ...attached.inputs },
      heads: attached.heads,
      attributes: { ...attached.attributes, ...(i > 0 && { batch_index: int(i) }) },
      placement: item.feeds.placement,
      prototypes: head.prototypes,
    };
    task.attach(builder, selector, item.fetches);
  }
  graph.nodes.push(...builder.take());
  attachInput(scope, builder, batchItems, input, preprocessing);
  graph.nodes = [...builder.take(), ...graph.nodes];

  // The runtime cannot infer a shape through Letterbox, and needs it to fold shape arithmetic.
  graph.valueInfo.push(input.value);
  declareBatchItems(graph, batchItems, task);
  prune(model);
  const pipeline = {
    extent: feeds.extent,
    resizesItself: fit === 'own',
    batch: input.batch ?? 1,
    sizes: input.fixedSize ? [inputSize] : DYNAMIC_TEST_SIZES,
  };
  changes.push(...runPasses(model, { ...options, target: 'detector', pipeline }));

  const { unchangeable = [] } = attached;
  const defaults = {
    ...family.defaults,
    ...definedOnly({ ...head.defaults, ...attached.defaults }),
  };
  const plan: DetectorPlan = {
    family: variant?.name ?? family.name,
    familyMatch: { basis, reasons },
    task: taskName,
    labels: chooseLabels(
      head.classes,
      options.labels ?? describedLabels(chosen),
      names,
      head.labels,
    ),
    keypoints: head.keypoints,
    precision,
    arithmetic: arithmeticOf(model, options.provider),
    geometry: {
      preprocessing,
      inputSize,
      rectStride,
      ...ownResizing,
      normalised: 'normalised' in head && !!head.normalised,
      graphMapping: attached.graphMapping ?? UNCHANGED,
    },
    defaults: overrideDefaults(defaults, unchangeable, variant?.defaults, attached.mostDetections),
    unchangeable,
    mostDetections: attached.mostDetections,
    batchItems,
    warnings: listWarnings(scope, recognised, choice, preprocessing, chosen),
  };
  if (options.provider.takesPlainNetwork) {
    fixInputShape(graph, input, plan.geometry);
    plan.hostNodes = nameHostNodes(model);
  }
  return { plan, changes };
}
