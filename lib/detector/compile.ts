// Builds the Detector's private graph: pixels ─▶ Letterbox ─▶ network ─▶ Detect ─▶ detections.
import { definedOnly } from '../defined';
import { COCO_LABELS } from '../families/coco';
import type { InputRecipe } from '../families/family';
import { parseNames } from '../families/names';
import { recognise } from '../families/recognise';
import { Builder, float, floats, int } from '../graph/build';
import { addDetect } from '../graph/detect-node';
import { DataType, DOMAIN, fedInputs, isStandard, type Model, type Value } from '../graph/ir';
import { importOurOpset, prepare } from '../graph/prepare';
import { prune } from '../graph/prune';
import { Scope } from '../graph/scope';
import { UNCHANGED } from '../graph/yolort/scale-back';
import type { Change, GraphOptions, Precision, Size } from '../types';
import { invalid } from '../validate';
import { attachHead } from './attach-head';
import { chooseInputSize, findNetworkInput, type NetworkInput } from './network-input';
import { type DetectorPlan, FEED_TYPES, type FeedNames } from './plan';

const { float16, float32, int64 } = DataType;

export interface CompileOptions extends GraphOptions {
  family?: string;
  labels?: string[];
  inputSize?: Size;
}

function chooseLabels(
  classes: number | undefined,
  given: string[] | undefined,
  named: string[] | undefined,
): string[] {
  if (classes === undefined) return given ?? named ?? [];
  if (given && given.length !== classes) {
    throw invalid('labels', `one for each of the model's ${classes} classes`, given.length);
  }
  const fitting = [given, named, COCO_LABELS].find((labels) => labels?.length === classes);
  return Array.from({ length: classes }, (_, id) => fitting?.[id] ?? String(id));
}

/** Converters often keep an fp32 input in front of fp16 layers. */
function networkPrecision(scope: Scope, input: NetworkInput): Precision {
  const layers = scope.graph.nodes.filter((node) => isStandard(node, 'Conv'));
  const names = [input.value.name, ...layers.flatMap(({ outputs }) => outputs)];
  return names.some((name) => scope.type(name) === float16) ? 'fp16' : 'fp32';
}

function addLetterbox(
  builder: Builder,
  feeds: FeedNames,
  { value, hasBatchAxis }: NetworkInput,
  recipe: InputRecipe,
): void {
  const attributes = {
    mean: floats(recipe.mean),
    std: floats(recipe.std),
    padding: float(recipe.padding),
    batch_axis: int(Number(hasBatchAxis)),
  };
  const inputs = [feeds.pixels, feeds.format, feeds.placement];
  const outputs = value.type === float16 ? ['', value.name] : [value.name];
  builder.node('Letterbox', inputs, outputs, attributes, DOMAIN);
}

export function compileDetector(
  model: Model,
  options: CompileOptions,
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
    { scope, inputSize: input.fixedSize, namedClasses: named?.length },
    options.family,
  );
  const inputSize = chooseInputSize(scope, input, options.inputSize, family.input.defaultSize);

  const precision = networkPrecision(scope, input);

  const builder = new Builder(model);
  const feedTypes = Object.entries(FEED_TYPES);
  const feeds = Object.fromEntries(feedTypes.map(([key]) => [key, builder.name(key)])) as FeedNames;
  const attached = attachHead(scope, builder, feeds, head);
  const classIds = builder.name('class_ids');
  const scores = builder.name('scores');
  const boxes = builder.name('boxes');
  const outputs = { classIds, scores, boxes };
  addDetect(
    builder,
    { ...feeds, ...attached.inputs },
    attached.heads,
    outputs,
    attached.attributes,
  );
  graph.nodes.push(...builder.take());
  addLetterbox(builder, feeds, input, family.input);
  graph.nodes.unshift(...builder.take());

  // The runtime cannot infer a shape through Letterbox, and needs it to fold shape arithmetic.
  graph.valueInfo.push(input.value);
  graph.inputs = feedTypes.map(([key, { type, rank }]): Value => {
    return { name: feeds[key as keyof FeedNames], type, dims: rank === 0 ? [] : [undefined] };
  });
  graph.outputs = [
    { name: classIds, type: int64, dims: [undefined] },
    { name: scores, type: float32, dims: [undefined] },
    { name: boxes, type: float32, dims: [undefined, 4] },
  ];
  prune(model);
  importOurOpset(model);

  const plan: DetectorPlan = {
    family: family.name,
    labels: chooseLabels(head.classes, options.labels, named),
    precision,
    recipe: family.input,
    inputSize,
    resizesItself: !input.hasBatchAxis && !input.fixedSize,
    graphMapping: attached.graphMapping ?? UNCHANGED,
    defaults: { ...family.defaults, ...definedOnly(attached.defaults ?? {}) },
    unchangeable: attached.unchangeable ?? [],
    feeds,
    fetches: [classIds, scores, boxes],
  };
  return { plan, changes };
}
