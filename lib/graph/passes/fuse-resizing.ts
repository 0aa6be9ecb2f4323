// Before: Letterbox at full size ─▶ the graph's own normalising, Resize and Pad
// After:  one Letterbox that does all of it, at the sizes that the graph still computes
import type { Change } from '../../base/types';
import { Builder, float, floats, int } from '../../onnx/build';
import {
  attribute,
  DataType,
  DOMAIN,
  isHalfOrSingle,
  isOurs,
  isStandard,
  type Model,
  type Node,
} from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { type Flow, flowOf } from '../analysis/flow';
import { report } from '../edit/change';
import type { PassOptions } from './pass';

const { float16, int64 } = DataType;

/** The image as it is after one node. */
interface Stage {
  node: Node;
  name: string;
  batched: boolean;
  mean: readonly number[];
  std: readonly number[];
  /** The inputs that give the Resize's sizes and the Pad's amounts, once those are passed. */
  sizes?: string;
  pads?: { name: string; rank: number; pixelValue: number };
}

function sizesOfResize(node: Node): string | undefined {
  const coordinates = attribute(node, 'coordinate_transformation_mode', 'string') ?? 'half_pixel';
  const isPlain =
    attribute(node, 'mode', 'string') === 'linear' &&
    ['half_pixel', 'pytorch_half_pixel'].includes(coordinates) &&
    !attribute(node, 'antialias', 'int') &&
    !node.attributes.has('axes') &&
    (attribute(node, 'keep_aspect_ratio_policy', 'string') ?? 'stretch') === 'stretch';
  return (isPlain && node.inputs[node.domain === '' ? 3 : 2]) || undefined;
}

function normalised(scope: Scope, stage: Stage, node: Node): Partial<Stage> | undefined {
  const values = scope.numbers(node.inputs[1]);
  if (
    stage.pads ||
    !values ||
    scope.constant(scope.beforeCasts(node.inputs[1]))?.dims.join() !== '3,1,1'
  )
    return undefined;
  if (node.op === 'Div') return { std: stage.std.map((std, i) => std * values[i]!) };
  return { mean: stage.mean.map((mean, i) => mean + stage.std[i]! * values[i]!) };
}

function padded(scope: Scope, stage: Stage, node: Node): Partial<Stage> | undefined {
  const [, name, filler, axes] = node.inputs;
  const value = filler ? (scope.scalar(filler) ?? NaN) : 0;
  const [pixelValue = NaN, ...others] = stage.mean.map((mean, i) => mean + stage.std[i]! * value);
  const isPlain = (attribute(node, 'mode', 'string') ?? 'constant') === 'constant' && !axes;
  if (
    !stage.sizes ||
    stage.pads ||
    !name ||
    !isPlain ||
    others.some((other) => other !== pixelValue)
  )
    return undefined;
  return { pads: { name, rank: stage.batched ? 4 : 3, pixelValue } };
}

/** What a node does to the image, if Letterbox can do it instead. */
function effectOf(scope: Scope, stage: Stage, node: Node): Partial<Stage> | undefined {
  if (node.inputs[0] !== stage.name || !isHalfOrSingle(scope.type(node.outputs[0])))
    return undefined;
  if (isStandard(node, 'Cast', 'Identity')) return {};
  if (isStandard(node, 'Concat')) return node.inputs.length === 1 ? {} : undefined;
  if (isStandard(node, 'Sub', 'Div')) return normalised(scope, stage, node);
  if (isStandard(node, 'Pad')) return padded(scope, stage, node);
  if (isStandard(node, 'Resize') || isOurs(node, 'Resize')) {
    const sizes = sizesOfResize(node);
    return sizes && stage.batched && !stage.sizes ? { sizes } : undefined;
  }
  const takesFirst =
    isStandard(node, 'Gather') &&
    !attribute(node, 'axis', 'int') &&
    scope.scalar(node.inputs[1]) === 0 &&
    scope.constant(node.inputs[1])?.dims.length === 0;
  const movesAxis =
    isStandard(node, stage.batched ? 'Squeeze' : 'Unsqueeze') && scope.axes(node)?.join() === '0';
  return movesAxis || (takesFirst && stage.batched) ? { batched: !stage.batched } : undefined;
}

const measures = (node: Node): boolean => isStandard(node, 'Shape') && node.attributes.size === 0;

function followImage(flow: Flow, letterbox: Node): Stage[] {
  const [mean = [], std = []] = ['mean', 'std'].map((name) => attribute(letterbox, name, 'floats'));
  const batched = !!attribute(letterbox, 'batch_axis', 'int');
  const stages: Stage[] = [
    { node: letterbox, name: letterbox.outputs.at(-1)!, batched, mean, std },
  ];
  for (const stage of stages) {
    const [node, ...more] = flow.readers(stage.name).filter((reader) => !measures(reader));
    if (!node || more.length > 0 || flow.isReturned(stage.name) || flow.scopeOf(node) !== flow.root)
      break;
    const effect = effectOf(flow.root, stage, node);
    if (effect) stages.push({ ...stage, ...effect, node, name: node.outputs[0]! });
  }
  return stages;
}

/** The nodes that give a stage's height and width, and where the image lies in them. */
function measure(
  builder: Builder,
  { sizes, pads }: Stage,
  extent: string,
): { size: string; placement: string[] } {
  const pick = (list: string, first: number): string =>
    builder.value('Gather', [list, builder.constant(int64, [2], [first, first + 1])]);
  const resized = sizes ? pick(sizes, 2) : pick(builder.value('Shape', [extent]), 0);
  if (!pads)
    return { size: resized, placement: [resized, builder.constant(int64, [2], [0, 0]), resized] };
  const [before, after] = [pads.rank - 2, 2 * pads.rank - 2].map((first) => pick(pads.name, first));
  const size = builder.value('Add', [builder.value('Add', [before!, resized]), after!]);
  return { size, placement: [size, before!, resized] };
}

export function fuseResizing(model: Model, { pipeline }: PassOptions): Change[] {
  // A grey image comes from Preprocess, and is a third of the size as it is.
  const letterbox = model.graph.nodes.find((node) => isOurs(node, 'Letterbox'));
  if (!pipeline?.resizesItself || !letterbox) return [];
  const flow = flowOf(model);
  const stages = followImage(flow, letterbox);
  const last = stages.at(-1)!;
  if (!last.sizes) return [];

  const builder = new Builder(model);
  const [pixels = '', format = ''] = letterbox.inputs;
  const replacements = new Map<Node, Node[]>();
  for (const stage of stages) {
    const { size, placement } = measure(builder, stage, pipeline.extent);
    const leading = builder.constant(int64, [stage.batched ? 2 : 1], stage.batched ? [1, 3] : [3]);
    const shape = builder.value('Concat', [leading, size], { axis: int(0) });
    for (const node of flow.readers(stage.name).filter(measures))
      Object.assign(node, { op: 'Identity', inputs: [shape] });
    if (stage === last) {
      const inputs = [pixels, format, builder.value('Concat', placement, { axis: int(0) })];
      const attributes = {
        mean: floats(last.mean),
        std: floats(last.std),
        padding: float(last.pads?.pixelValue ?? 0),
        unrounded: int(1),
        batch_axis: int(Number(last.batched)),
      };
      builder.node(
        'Letterbox',
        inputs,
        flow.type(last.name) === float16 ? ['', last.name] : [last.name],
        attributes,
        DOMAIN,
      );
    }
    replacements.set(stage.node, builder.take());
  }
  model.graph.nodes = model.graph.nodes.flatMap((node) => replacements.get(node) ?? node);
  const message =
    "Fused the graph's own resizing into Letterbox, so the image is never held as floats.";
  return report(
    'FUSE_RESIZING',
    message,
    stages.slice(1).map(({ node }) => node),
  );
}
