// The ways in which outputs of three axes could hold decoded proposals.
import type { DecodedHead } from '../../base/types';
import { isFloat, type Value } from '../../onnx/ir';
import type { Evidence } from '../family';
import { hasOp, postprocessingOf } from '../structure';

type Boxes = Pick<DecodedHead, 'boxFormat' | 'normalised'>;
type Scores = Pick<DecodedHead, 'activation' | 'background'>;

const BOX_READINGS: readonly Boxes[] = [
  { boxFormat: 'centres' },
  { boxFormat: 'corners' },
  { boxFormat: 'centres', normalised: true },
  { boxFormat: 'corners', normalised: true },
];

function scoreReadings({ scope }: Evidence, output: string): Scores[] {
  const nodes = postprocessingOf(scope, output);
  if (hasOp(nodes, 'Sigmoid')) return [{}];
  if (hasOp(nodes, 'Softmax')) return [{ background: 'first' }, { background: 'last' }, {}];
  const softmax = (['first', 'last'] as const).map((background): Scores => ({
    activation: 'softmax',
    background,
  }));
  return [{ activation: 'sigmoid' }, ...softmax, {}];
}

/** A head has more proposals than values for each. */
const layoutOf = ({ dims = [] }: Value): 'rows' | 'columns' =>
  (dims[1] ?? Infinity) < (dims[2] ?? (dims[1] ? Infinity : 0)) ? 'columns' : 'rows';

const valuesOf = (output: Value): number | undefined =>
  output.dims?.[layoutOf(output) === 'rows' ? 2 : 1];

function inOneOutput(evidence: Evidence, output: Value): DecodedHead[] {
  const { scope, namedClasses } = evidence;
  const [layout, values] = [layoutOf(output), valuesOf(output)];
  const selects = hasOp(postprocessingOf(scope, output.name), 'NonMaxSuppression', 'TopK');
  if (selects) return [];
  const isObjectnessLikely = values === (namedClasses ?? 80) + 5;
  const withObjectness = namedClasses
    ? [isObjectnessLikely]
    : [isObjectnessLikely, !isObjectnessLikely];
  // Scores that share their output with the boxes seldom have a class for the background.
  const scores = scoreReadings(evidence, output.name).filter(({ background }) => !background);
  return withObjectness.flatMap((objectness) =>
    scores.flatMap((score) =>
      [...BOX_READINGS, { boxFormat: 'cells', strides: [8, 16, 32] } as const].map((boxes) => ({
        layout,
        output: output.name,
        ...boxes,
        ...(objectness && { objectness }),
        ...score,
      })),
    ),
  );
}

export function guessDecodedHeads(evidence: Evidence): DecodedHead[] {
  const outputs = evidence.scope.graph.outputs.filter(
    ({ type, dims }) => isFloat(type) && (dims?.length ?? 3) === 3,
  );
  const boxes = outputs.find((output) => valuesOf(output) === 4);
  const scores = outputs.find((output) => output !== boxes);
  if (!boxes || !scores) return outputs[0] ? inOneOutput(evidence, outputs[0]) : [];
  return scoreReadings(evidence, scores.name).flatMap((score) =>
    BOX_READINGS.map((box) => ({
      layout: layoutOf(boxes),
      output: boxes.name,
      scores: scores.name,
      ...box,
      ...score,
    })),
  );
}
