// The model's own inputs, which Letterbox comes to feed.
import { HalfboxError } from '../base/errors';
import { invalid } from '../base/invalid';
import { MAX_INPUT_SIDE } from '../base/schemas';
import type { Size } from '../base/types';
import { checkInputSize } from '../families/limits';
import { parseImageSize, parseStride } from '../families/metadata';
import type { Preprocessing } from '../geometry/preprocessing';
import { isConv } from '../graph/analysis/convs';
import { Evaluator } from '../graph/symbolic/evaluator';
import { attempt, shapeOnly, valuesOf } from '../graph/symbolic/lazy-tensor';
import { fedInputs, isHalfOrSingle, isStandard, type Value } from '../onnx/ir';
import type { Scope } from '../onnx/scope';

const MAX_BATCH = 256;
export const USUAL_STRIDE = 32;
const EXPORT_AGAIN = 'Export it at another size.';

/** What the input was in the model's file. */
export interface InputTraits {
  /** It gets pixel values from 0 to 255, and the graph does any normalising. */
  takesIntegers: boolean;
  /** It has one channel, and not three. */
  isGrey: boolean;
}

export interface NetworkInput extends InputTraits {
  value: Value;
  /** How many images its batch axis holds. A graph without one does its own preprocessing. */
  batch: number | undefined;
  fixedSize: Size | undefined;
  /** Further inputs of one image each, in a graph exported for a fixed batch. */
  twins: Value[];
  others: Value[];
}

function isPlanarImage({ type, dims }: Value): boolean {
  return isHalfOrSingle(type) && dims?.length === 3 && (dims[0] ?? 3) === 3;
}

export const hasDynamicSides = ({ value }: NetworkInput): boolean =>
  value.dims!.slice(-2).every((side) => side === undefined);

/** `value` holds floats, and has its channels ahead of its sides. */
export function readNetworkInput(scope: Scope, value: Value, traits: InputTraits): NetworkInput {
  const inputs = fedInputs(scope.graph).filter((input) => input !== value);
  const batch = value.dims!.length === 4 ? (value.dims![0] ?? 1) : undefined;
  const twins = isPlanarImage(value) ? inputs.filter(isPlanarImage) : [];
  if (batch === 0 || (batch ?? twins.length + 1) > MAX_BATCH) {
    const message = `The model's batch is not from 1 to ${MAX_BATCH} images. Export it for one.`;
    throw new HalfboxError('UNSUPPORTED_MODEL', message);
  }
  const [height, width] = value.dims!.slice(-2);
  checkInputSize("The model's input", { width, height }, EXPORT_AGAIN);
  const others = inputs.filter((input) => !twins.includes(input));
  return {
    ...traits,
    value,
    batch,
    fixedSize: height && width ? { width, height } : undefined,
    twins,
    others,
  };
}

/** The size to which a graph with its own preprocessing brings an image 1024 pixels high. */
function ownInputSize(
  scope: Scope,
  { value, batch, twins, isGrey }: NetworkInput,
  imageWidth = 1024,
): Size | undefined {
  // A Resize after the first layer belongs to the network.
  const first = scope.graph.nodes.find((node) => node.op === 'Resize' || isConv(node));
  const resize = isConv(first) ? undefined : first;
  const sizes = resize?.inputs[isStandard(resize, 'Resize') ? 3 : 2];
  const channels = isGrey ? 1 : 3;
  const image = shapeOnly([...(batch ? [batch] : []), channels, 1024, imageWidth]);
  const evaluator = new Evaluator(new Map([value, ...twins].map(({ name }) => [name, image])));
  const lengths = attempt(() => valuesOf(evaluator.value(scope, sizes))) ?? [];
  const hasChannelsLast = lengths.at(-1) === channels && lengths.at(-3) !== channels;
  const [height, width] = hasChannelsLast ? lengths.slice(-3, -1) : lengths.slice(-2);
  return height && width ? { width, height } : undefined;
}

/** The size for a model that leaves at least one side dynamic. */
function dynamicInputSize(
  scope: Scope,
  { value }: NetworkInput,
  wanted: Size | undefined,
  fallback: Size,
): Size {
  const { metadata } = scope.model;
  const stride = parseStride(metadata.get('stride')) ?? USUAL_STRIDE;
  if (wanted && (wanted.width % stride !== 0 || wanted.height % stride !== 0)) {
    throw invalid('inputSize', `a multiple of the model's stride, ${stride}`, wanted);
  }
  const [height, width] = value.dims!.slice(-2);
  const size = wanted ?? parseImageSize(metadata.get('imgsz')) ?? fallback;
  const settled = { width: width ?? size.width, height: height ?? size.height };
  // Every other source of a size has been checked.
  checkInputSize("The imgsz in the model's metadata", settled, 'Set inputSize (--input-size).');
  return settled;
}

/** Settles the family's preprocessing with what the model and the user say about the size. */
export function chooseFit(
  scope: Scope,
  input: NetworkInput,
  preprocessing: Preprocessing,
  wanted: Size | undefined,
): { fit: Preprocessing['fit']; inputSize: Size } {
  if (preprocessing.fit === 'shorter-side' && hasDynamicSides(input) && !wanted) {
    return {
      fit: preprocessing.fit,
      inputSize: { width: preprocessing.size.height, height: preprocessing.size.height },
    };
  }
  const resizesItself = !input.fixedSize && (!input.batch || preprocessing.fit === 'own');
  const inputSize = resizesItself
    ? (ownInputSize(scope, input) ?? preprocessing.size)
    : (input.fixedSize ?? dynamicInputSize(scope, input, wanted, preprocessing.size));
  checkInputSize('The size to which the model resizes an image', inputSize, EXPORT_AGAIN);
  if (wanted && (wanted.width !== inputSize.width || wanted.height !== inputSize.height)) {
    const message = `The model sets its own input size, ${inputSize.width} × ${inputSize.height}.`;
    throw new HalfboxError('UNSUPPORTED_OPTION', `${message} Leave inputSize out.`);
  }
  if (resizesItself) return { fit: 'own', inputSize };
  return {
    fit: ['own', 'shorter-side'].includes(preprocessing.fit) ? 'stretch' : preprocessing.fit,
    inputSize,
  };
}

/** The longest side that a graph's own preprocessing gives, if it keeps the image's shape. */
export function ownLongestSide(scope: Scope, input: NetworkInput): number | undefined {
  const size = ownInputSize(scope, input, 16 * 1024);
  return size && size.width > 8 * size.height ? size.width : undefined;
}

/** Whether a graph's own preprocessing would bring a long enough image past the limit of a side. */
export function followsAnyShape(scope: Scope, input: NetworkInput): boolean {
  return (ownInputSize(scope, input, 2 ** 24)?.width ?? 0) > MAX_INPUT_SIDE;
}

/** Whether a graph's own preprocessing shows one size to which it brings images of any shape. */
export function showsStretchedSize(scope: Scope, input: NetworkInput): boolean {
  const [square, wide] = [1024, 2048].map((width) => ownInputSize(scope, input, width));
  return !!square && square.width === wide?.width && square.height === wide.height;
}
