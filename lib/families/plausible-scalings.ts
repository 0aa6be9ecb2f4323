// The ways of scaling pixel values that are worth trying on a model that nothing else describes.
import type { Preprocessing } from '../geometry/preprocessing';
import type { Scope } from '../onnx/scope';
import { IMAGENET } from './imagenet';
import {
  type ImageInput,
  judge,
  MINUS_ONE_TO_ONE,
  readInputEvidence,
  responseTo,
  type Scaling,
  ZERO_TO_255,
  ZERO_TO_ONE,
} from './input-evidence';

export interface PlausibleScaling extends Scaling {
  /** A few words, such as "0 to 255". */
  name: string;
  /** Present where the mean or the graph settles it. Otherwise either order may be right. */
  order?: Preprocessing['order'];
}

/** The commonest first. */
const USUAL: readonly PlausibleScaling[] = [
  { name: '0 to 1', ...ZERO_TO_ONE },
  { name: "ImageNet's mean and std", ...IMAGENET, order: 'rgb' },
  {
    name: "ImageNet's mean and std",
    mean: IMAGENET.mean.toReversed(),
    std: IMAGENET.std.toReversed(),
    order: 'bgr',
  },
  { name: '-1 to 1', ...MINUS_ONE_TO_ONE },
  { name: '0 to 255', ...ZERO_TO_255 },
  { name: "0 to 255, less Caffe's mean", ...ZERO_TO_255, mean: [104, 117, 123], order: 'bgr' },
];

const sameScaling = (a: Scaling, b: Scaling): boolean =>
  [...a.mean, ...a.std].join() === [...b.mean, ...b.std].join();

export function nameOfScaling(scaling: Scaling): string {
  const list = (values: readonly number[]): string =>
    `[${values.map((value) => Number(value.toPrecision(6))).join(', ')}]`;
  const usual = USUAL.find((each) => sameScaling(each, scaling));
  return usual?.name ?? `mean ${list(scaling.mean)} and std ${list(scaling.std)}`;
}

/**
 * Best first, and never empty. Weights tell 0 to 255 from the small ranges for certain, but rank the
 * small ranges only roughly.
 */
export function plausibleScalings(scope: Scope, input: ImageInput): PlausibleScaling[] {
  const evidence = readInputEvidence(scope, input);
  const { scaling, order, own, centres } = evidence;
  if (scaling && (input.takesIntegers || judge(evidence, scaling) !== 'ruled out')) {
    const plain = { name: nameOfScaling(scaling), ...scaling, ...(order && { order }) };
    if (!own || centres || input.takesIntegers) return [plain];
    // A graph that only scales may leave the mean to its caller.
    const centred = USUAL.filter(({ mean }) => mean.some(Boolean)).map((usual) => {
      const fed = { ...usual, std: usual.std.map((std, i) => std * own.scale[i]!) };
      return { ...fed, name: nameOfScaling(fed) };
    });
    return [plain, ...centred.filter((each) => judge(evidence, each) === 'fits')];
  }
  const misfit = (candidate: Scaling): number =>
    Math.abs(Math.log(responseTo(evidence, candidate)?.overBias ?? 1));
  const left = USUAL.filter((candidate) => judge(evidence, candidate) !== 'ruled out');
  // Rounding keeps the usual order among candidates that the weights hardly tell apart.
  return (left.length > 0 ? left : USUAL).toSorted(
    (a, b) => Math.floor(misfit(a)) - Math.floor(misfit(b)),
  );
}
