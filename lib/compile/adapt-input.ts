// Before: an input of integers, or with its channels last ─▶ Cast ▸ Transpose ─▶ network
// After:  an input of floats with its channels first ─▶ network
//
// Nodes that still need the original form get it from a Transpose and a Cast of ours.
import { unknownFamily } from '../families/recognise';
import { removeIdleCasts } from '../graph/passes/remove-idle-casts';
import { Builder, int, ints } from '../onnx/build';
import { DataType, isHalfOrSingle, type Model, type Node, type Value } from '../onnx/ir';
import { prune } from '../onnx/prune';
import { Scope } from '../onnx/scope';
import { axesAfter, findInputForm, type InputForm, INT8, resizesImage } from './input-form';
import { type NetworkInput, readNetworkInput } from './network-input';

const { float16, float32, int64 } = DataType;

/** The nodes whose float output is the image with no value changed, and the axes that it has. */
function findFloatCopies(scope: Scope, { value, axes }: InputForm): Map<Node, string> {
  const reached = new Map<string, string>([[value.name, axes]]);
  const copies = new Map<Node, string>();
  // An int8 input does not hold the pixel values as they are.
  for (const node of value.type === INT8 ? [] : scope.graph.nodes) {
    const [[input = ''], [output = '']] = [node.inputs, node.outputs];
    const before = reached.get(input);
    const after = before && axesAfter(scope, node, before);
    const type = scope.type(output);
    if (!after || !(isHalfOrSingle(type) || type === scope.type(input))) continue;
    reached.set(output, after);
    if (isHalfOrSingle(type)) copies.set(node, after);
  }
  return copies;
}

function rearrange(builder: Builder, image: string, from: string, to: string): string {
  if (from.length > to.length) {
    const only = builder.value('Gather', [image, builder.constant(int64, [], [0])]);
    return rearrange(builder, only, from.slice(1), to);
  }
  const order = Array.from(to, (letter) => from.indexOf(letter));
  return from === to ? image : builder.value('Transpose', [image], { perm: ints(order) });
}

/** Gives the graph a new input, with these axes, in place of the form's. */
function replaceInput(scope: Scope, form: InputForm, axes: string): Value {
  const { model, graph } = scope;
  const { value: old } = form;
  const builder = new Builder(model);
  const copies = findFloatCopies(scope, form);
  // fp16 holds every pixel value exactly.
  const isHalf = [...copies.keys()].some(({ outputs }) => scope.type(outputs[0]) === float16);
  const type = isHalfOrSingle(old.type) ? old.type : isHalf ? float16 : float32;
  const lengthOf = (letter: string): number | undefined => {
    if (letter === 'c') return form.channels;
    return form.axes.includes(letter) ? old.dims![form.axes.indexOf(letter)] : 1;
  };
  const value = { name: builder.name('image'), type, dims: Array.from(axes, lengthOf) };

  const arranged = rearrange(builder, value.name, axes, form.axes);
  const levels =
    old.type === INT8
      ? builder.value('Sub', [arranged, builder.constant(type, [], [128])])
      : arranged;
  builder.node('Cast', [levels], [old.name], { to: int(old.type!) });
  for (const [node, copyAxes] of copies) {
    if (copyAxes !== axes && copyAxes !== form.axes) continue;
    const attributes = new Map([['to', int(scope.type(node.outputs[0])!)]]);
    const source = copyAxes === axes ? value.name : arranged;
    Object.assign(node, { op: 'Cast', inputs: [source], attributes });
  }
  graph.nodes = [...builder.take(), ...graph.nodes];
  graph.inputs = graph.inputs.map((input) => (input === old ? value : input));
  removeIdleCasts(model);
  prune(model);
  return value;
}

/** Finds the network input, and makes it one that Letterbox can feed. */
export function adaptInput(model: Model): { scope: Scope; input: NetworkInput } {
  const scope = new Scope(model);
  const form = findInputForm(scope);
  if (!form) {
    throw unknownFamily(
      'The model does not take an image: floats, uint8, int8 or int32, with 1 or 3 channels first or last.',
    );
  }
  const takesIntegers = !isHalfOrSingle(form.value.type);
  const traits = { takesIntegers, isGrey: form.channels === 1 };
  if (!takesIntegers && ['nchw', ...(traits.isGrey ? [] : ['chw'])].includes(form.axes))
    return { scope, input: readNetworkInput(scope, form.value, traits) };
  // An input without a batch axis stands for a graph that does its own resizing.
  const isUnbatched = form.axes.length === 3 && resizesImage(scope, form.value.name);
  const value = replaceInput(scope, form, isUnbatched ? 'chw' : 'nchw');
  const adapted = new Scope(model);
  return { scope: adapted, input: readNetworkInput(adapted, value, traits) };
}
