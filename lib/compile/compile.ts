// Builds the Detector's private graph: pixels ─▶ Letterbox ─▶ network ─▶ Detect ─▶ detections.
import { definedOnly } from '../base/defined';
import type { Change, FamilyDescription, Precision, Size } from '../base/types';
import { describe, invalid } from '../base/validate';
import { COCO_LABELS } from '../families/coco';
import { parseNames } from '../families/names';
import { recognise, unknownFamily } from '../families/recognise';
import { UNCHANGED } from '../geometry/mapping';
import { blockConvolutions } from '../graph/passes/block-convolutions';
import { fuseResizing } from '../graph/passes/fuse-resizing';
import type { DeviceGraphOptions } from '../graph/passes/options';
import { importOurOpset, prepare } from '../graph/passes/table';
import { Builder, int } from '../onnx/build';
import { addDetect } from '../onnx/detect-node';
import { DataType, fedInputs, isStandard, type Model } from '../onnx/ir';
import { prune } from '../onnx/prune';
import { Scope } from '../onnx/scope';
import { attachHead } from './attach-head';
import { attachInput } from './attach-input';
import { declareBatchItems, makeBatchItems, settleBatch } from './batch-items';
import {
  chooseFit,
  findNetworkInput,
  type NetworkInput,
  ownLongestSide,
  rectStrideOf,
} from './network-input';
import type { DetectorPlan } from './plan';

const { float16 } = DataType;

/** Small, and with other ratios than each other. */
const DYNAMIC_TEST_SIZES = [
  { width: 192, height: 64 },
  { width: 128, height: 256 },
];

export interface CompileOptions extends DeviceGraphOptions {
  family?: string | FamilyDescription;
  labels?: string[];
  inputSize?: Size;
  rect?: boolean;
  batchSize?: number;
  /** Whether this processor's convolution kernel beats the runtime's. */
  ownConvolution?: boolean;
}

function chooseLabels(
  classes: number | undefined,
  given: string[] | undefined,
  named: string[] | undefined,
  usual: readonly string[] | undefined,
): string[] {
  if (classes === undefined) return given ?? named ?? [];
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
  // Nobody can override a private graph's weights, so they need not be inputs.
  model.irVersion = Math.max(model.irVersion, 4);
  graph.inputs = fedInputs(graph);
  const changes = prepare(model, { ...options, retypeInterface: true });

  const scope = new Scope(model);
  const input = findNetworkInput(scope);
  const named = parseNames(model.metadata.get('names'));
  const { family, head } = recognise(
    { scope, inputSize: input.fixedSize, namedClasses: named?.length, folder },
    options.family,
  );
  if (input.others[0] && !family.takesOnes) {
    const name = describe(input.others[0].name);
    throw unknownFamily(`The model has the input ${name}, which ${family.name} does not take.`);
  }
  const ownPreprocessing = { ...family.input, ...head.input };
  const { fit, inputSize } = chooseFit(scope, input, ownPreprocessing, options.inputSize);
  const preprocessing = { ...ownPreprocessing, fit };
  const rectStride = options.rect ? rectStrideOf(scope, input, preprocessing) : undefined;
  const longestSide = fit === 'own' ? ownLongestSide(scope, input) : undefined;
  const precision = networkPrecision(scope, input);

  const builder = new Builder(model);
  const batchItems = makeBatchItems(
    builder,
    settleBatch(input, head, preprocessing, options.batchSize),
  );
  const { feeds } = batchItems[0]!;
  const fuses = options.kernels !== 'none';
  const sizes = input.fixedSize ? [inputSize] : DYNAMIC_TEST_SIZES;
  const networkInput = {
    name: input.value.name,
    batch: input.batch ?? 1,
    sizes: fuses ? sizes : [],
  };
  const attached = attachHead(scope, builder, feeds, head, networkInput);
  changes.push(...(attached.changes ?? []));
  for (const [i, item] of batchItems.entries()) {
    const [classIds, scores, boxes] = item.fetches;
    addDetect(
      builder,
      { ...item.feeds, ...attached.inputs },
      attached.heads,
      { classIds, scores, boxes },
      { ...attached.attributes, ...(i > 0 && { batch_index: int(i) }) },
    );
  }
  graph.nodes.push(...builder.take());
  attachInput(builder, batchItems, input, preprocessing);
  graph.nodes = [...builder.take(), ...graph.nodes];

  // The runtime cannot infer a shape through Letterbox, and needs it to fold shape arithmetic.
  graph.valueInfo.push(input.value);
  declareBatchItems(graph, batchItems);
  prune(model);
  if (fuses && fit === 'own') changes.push(...fuseResizing(model, feeds.extent));
  if (fuses && options.ownConvolution) changes.push(...blockConvolutions(model));
  prune(model);
  importOurOpset(model);

  const plan: DetectorPlan = {
    family: family.name,
    labels: chooseLabels(head.classes, options.labels, named, head.labels),
    precision,
    geometry: {
      preprocessing,
      inputSize,
      rectStride,
      longestSide,
      normalised: head.kind === 'dense' && !!head.normalised,
      graphMapping: attached.graphMapping ?? UNCHANGED,
    },
    defaults: { ...family.defaults, ...definedOnly({ ...head.defaults, ...attached.defaults }) },
    unchangeable: attached.unchangeable ?? [],
    batchItems,
  };
  return { plan, changes };
}
