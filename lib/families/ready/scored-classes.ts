// How many classes the scores that an NMS node reads have.
import { convChannels } from '../../graph/analysis/convs';
import { slicedRanges, splitSizes } from '../../graph/analysis/value-sources';
import { attribute, isStandard, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { postprocessingOf } from '../structure';
import { countAnchorClasses } from '../yolo';

export const putsChannelsLast = (node: Node | undefined): boolean =>
  isStandard(node, 'Transpose') && attribute(node!, 'perm', 'ints')?.join() === '0,2,3,1';

/** The number of logits for each proposal. */
function widthOf(scope: Scope, name: string | undefined): number | undefined {
  for (let steps = 0; steps < 16; steps++) {
    const node = scope.producer(name);
    const channels = convChannels(scope, name);
    if (!node || channels) return channels;
    const [first, second, third] = node.inputs;
    if (isStandard(node, 'Gemm')) return scope.constant(scope.beforeCasts(third))?.dims[0];
    if (isStandard(node, 'Split')) return splitSizes(scope, node)?.[node.outputs.indexOf(name!)];
    if (isStandard(node, 'Slice')) {
      const [{ start = 0, end = Infinity } = {}] = slicedRanges(scope, node) ?? [];
      return start >= 0 && end > start && end < 2 ** 31 - 1 ? end - start : undefined;
    }
    if (isStandard(node, 'Reshape') && putsChannelsLast(scope.producer(first))) {
      // A level's channels hold the classes of all its anchors.
      const last = scope.producerOfType(second, 'Concat')?.inputs.at(-1) ?? second;
      const width = scope.numbers(last)?.at(-1) ?? 0;
      return width > 0 ? width : undefined;
    }
    name = first;
  }
  return undefined;
}

/** A softmax has a class for the background, which most exporters cut off before NMS. */
export function countScoredClasses(
  scope: Scope,
  scores: string,
  keepsBackground = false,
): number | undefined {
  const scoring = postprocessingOf(scope, scores);
  const widths = (op: string): number[] =>
    scoring.filter((n) => isStandard(n, op)).map(({ inputs }) => widthOf(scope, inputs[0]) ?? NaN);
  const sigmoids = widths('Sigmoid');
  // An objectness is narrower than the classes.
  const counts =
    sigmoids.length > 0
      ? sigmoids
      : widths('Softmax').map((width) => width - Number(!keepsBackground));
  return (
    countAnchorClasses(scope, scores) ?? (counts.reduce((a, b) => Math.max(a, b), 0) || undefined)
  );
}
