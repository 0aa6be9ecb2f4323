// The model's own input, which Letterbox comes to feed.
import { HalfboxError } from '../errors';
import { unknownFamily } from '../families/recognise';
import { fedInputs, isHalfOrSingle, isStandard, type Value } from '../graph/ir';
import { Evaluator } from '../graph/probe/evaluator';
import { attempt, shapeOnly, valuesOf } from '../graph/probe/probe';
import type { Scope } from '../graph/scope';
import type { Size } from '../types';
import { invalid } from '../validate';

export interface NetworkInput {
  value: Value;
  /** Without one, the graph does its own pre-processing. */
  hasBatchAxis: boolean;
  fixedSize: Size | undefined;
}

export function findNetworkInput(scope: Scope): NetworkInput {
  const [value, ...more] = fedInputs(scope.graph);
  const dims = value?.dims ?? [];
  const [channels = 3, height, width] = dims.slice(-3);
  const isPicture = (dims.length === 3 || dims.length === 4) && channels === 3;
  if (!value || more.length > 0 || !isPicture || !isHalfOrSingle(value.type)) {
    throw unknownFamily('The model does not take one float picture of 3 × height × width.');
  }
  const hasBatchAxis = dims.length === 4;
  if (hasBatchAxis && (dims[0] ?? 1) !== 1) {
    const message = `The model takes exactly ${dims[0]} pictures at once. Export it for one.`;
    throw new HalfboxError('UNSUPPORTED_MODEL', message);
  }
  return { value, hasBatchAxis, fixedSize: height && width ? { width, height } : undefined };
}

/** The size to which a graph with its own pre-processing brings a square picture. */
function ownInputSize(scope: Scope, { value }: NetworkInput): Size | undefined {
  const resize = scope.graph.nodes.find(({ op }) => op === 'Resize');
  const sizes = resize?.inputs[isStandard(resize, 'Resize') ? 3 : 2];
  const evaluator = new Evaluator(new Map([[value.name, shapeOnly([3, 1024, 1024])]]));
  const [height, width] = attempt(() => valuesOf(evaluator.value(scope, sizes)))?.slice(-2) ?? [];
  return height && width ? { width, height } : undefined;
}

/** Ultralytics writes the size that a dynamic model was exported at as "[height, width]". */
function sizeInMetadata(scope: Scope): Size | undefined {
  const text = scope.model.metadata.get('imgsz') ?? '';
  const [, height, width] = /^\[([1-9]\d{0,4}), ?([1-9]\d{0,4})\]$/.exec(text) ?? [];
  return height && width ? { width: Number(width), height: Number(height) } : undefined;
}

/** The size for a model that leaves at least one side open. */
function openInputSize(
  scope: Scope,
  { value }: NetworkInput,
  wanted: Size | undefined,
  fallback: Size,
): Size {
  const stride = Number(scope.model.metadata.get('stride')) || 32;
  if (wanted && (wanted.width % stride !== 0 || wanted.height % stride !== 0)) {
    throw invalid('inputSize', `a multiple of the model's stride, ${stride}`, wanted);
  }
  const [height, width] = value.dims!.slice(-2);
  const size = wanted ?? sizeInMetadata(scope) ?? fallback;
  return { width: width ?? size.width, height: height ?? size.height };
}

export function chooseInputSize(
  scope: Scope,
  input: NetworkInput,
  wanted: Size | undefined,
  fallback: Size,
): Size {
  const size =
    input.fixedSize ??
    (input.hasBatchAxis
      ? openInputSize(scope, input, wanted, fallback)
      : (ownInputSize(scope, input) ?? fallback));
  if (wanted && (wanted.width !== size.width || wanted.height !== size.height)) {
    const message = `The model sets its own input size, ${size.width} × ${size.height}.`;
    throw new HalfboxError('UNSUPPORTED_OPTION', `${message} Leave inputSize out.`);
  }
  return size;
}
