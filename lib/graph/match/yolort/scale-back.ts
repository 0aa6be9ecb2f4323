// How postprocessing takes boxes from the network input back to the image.
import type { Mapping } from '../../../geometry/mapping';
import { fedInputs, isStandard, type Node } from '../../../onnx/ir';
import { isConv } from '../../analysis/convs';
import { expect } from '../../symbolic/lazy-tensor';
import type { Site } from './evaluation';

/** `networkInput` is the padded batch for 'centred', and the resized image for 'stretched'. */
export interface Measured {
  kind: 'centred' | 'stretched';
  image: string;
  networkInput: string;
}

export type ScaleBack = { kind: 'none' } | { kind: 'fixed'; mapping: Mapping } | Measured;

export type Sizes = Record<'image' | 'networkInput', [height: number, width: number]>;

export function measuredMapping({ kind }: Measured, { image, networkInput }: Sizes): Mapping {
  if (kind === 'stretched') return [0, 0, networkInput[1] / image[1], networkInput[0] / image[0]];
  const scale = Math.min(networkInput[0] / image[0], networkInput[1] / image[1]);
  return [
    (networkInput[1] - image[1] * scale) / 2,
    (networkInput[0] - image[0] * scale) / 2,
    scale,
    scale,
  ];
}

/** The mapping that takes one box to another. */
export function mappingBetween(from: number[], to: number[]): Mapping {
  const [xScale, yScale] = [0, 1].map((i) => (from[i + 2]! - from[i]!) / (to[i + 2]! - to[i]!));
  return [from[0]! - to[0]! * xScale!, from[1]! - to[1]! * yScale!, xScale!, yScale!];
}

/** The image and the network input, if the postprocessing's nodes measure anything ahead of the network. */
export function findMeasured(
  { root, heads }: Site,
  nodes: readonly Node[],
  kind: Measured['kind'],
): Measured | undefined {
  const features = new Set(heads.map(({ conv }) => root.beforeCasts(conv.inputs[0])));
  const isFromHeads = (name: string): boolean =>
    features.has(root.beforeCasts(name)) ||
    [...root.upstream([name], isConv)].some((n) => isConv(n) || features.has(n.inputs[0]));
  const shapes = nodes.filter((node) => isStandard(node, 'Shape'));
  const measured = [...new Set(shapes.map(({ inputs }) => inputs[0]!))].filter(
    (name) => !isFromHeads(name),
  );
  if (measured.length === 0) return undefined;
  const inputs = fedInputs(root.graph);
  const image = measured.find((name) => {
    const source = root.beforeCasts(name);
    return inputs.some((input) => input.name === source && input.dims?.length === 3);
  });
  const networkInput = measured.find((name) => name !== image);
  expect(measured.length === 2 && image && networkInput);
  return { kind, image, networkInput };
}
