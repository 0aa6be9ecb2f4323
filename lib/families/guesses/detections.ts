// The ways in which a model's outputs could hold finished detections.
import type { DetectionsFormat } from '../../base/types';
import { isFloat, type Value } from '../../onnx/ir';
import type { Evidence } from '../family';
import { findReadyBoxes } from '../ready/ready-boxes';

type Columns = Pick<DetectionsFormat, 'boxes' | 'scores' | 'classIds' | 'imageIndex'>;

/** Where the box, the score and the class start in the rows that exporters write, by their width. */
// prettier-ignore
const STARTS: Record<number, [number, number, number][]> = {
  6: [[0, 4, 5], [2, 1, 0], [0, 5, 4]],
  7: [[1, 6, 5], [3, 2, 1], [1, 5, 6]],
};

const widthOf = ({ dims = [] }: Value): number => (dims.length > 1 ? (dims.at(-1) ?? NaN) : 1);

function inRows(rows: Value): Columns[] {
  const part = (start: number): Columns['boxes'] => ({ output: rows.name, start });
  return (STARTS[widthOf(rows)] ?? []).map(([boxes, scores, classIds]) => ({
    boxes: part(boxes),
    scores: part(scores),
    classIds: part(classIds),
    ...(widthOf(rows) === 7 && { imageIndex: part(0) }),
  }));
}

function inSeveralOutputs(outputs: readonly Value[]): Columns[] {
  const floats = outputs.filter(({ type }) => isFloat(type));
  const boxes =
    floats.find((each) => [4, 5].includes(widthOf(each))) ??
    floats.find((each) => each.dims?.length === 3 && Number.isNaN(widthOf(each)));
  if (!boxes) return [];
  const isCount = ({ dims }: Value): boolean => !!dims?.every((length) => length === 1);
  const others = outputs.filter((each) => each !== boxes && !isCount(each));
  // MMDeploy's dynamic exports declare no width.
  const holdsScores = widthOf(boxes) === 5 || (widthOf(boxes) !== 4 && others.length === 1);
  const scores = holdsScores
    ? [{ output: boxes.name, start: 4 }]
    : others.filter(({ type }) => isFloat(type)).map(({ name }) => ({ output: name }));
  return scores.flatMap((score) =>
    others
      .filter(({ name }) => name !== score.output)
      .map(({ name }) => ({
        boxes: { output: boxes.name },
        scores: score,
        classIds: { output: name },
      })),
  );
}

export function guessDetectionsHeads({ scope }: Evidence): DetectionsFormat[] {
  const traced = findReadyBoxes(scope)?.format;
  if (traced) return [traced];
  const { outputs } = scope.graph;
  const selects = scope.findNodes(({ op }) => /NonMaxSuppression|TopK/.test(op)).length > 0;
  if (!selects) return [];
  return [...outputs.flatMap(inRows), ...inSeveralOutputs(outputs)].flatMap((columns) =>
    [false, true].flatMap((normalised) =>
      (['xyxy', 'yxyx'] as const).map((corners) => ({
        layout: 'detections' as const,
        ...columns,
        corners,
        normalised,
      })),
    ),
  );
}
