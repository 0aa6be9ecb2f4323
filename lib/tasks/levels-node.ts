// The heads and attributes of the DetectLevels node that reads a head of levels.
import type { LevelsHead, LevelsScores } from '../base/types';
import { type Attributes, float, floats, int, ints, text } from '../onnx/build';
import type { RawHead } from './head';
import type { HeadNodes } from './head-nodes';
import {
  anchorCounts,
  cellOffsets,
  outputsOf,
  PART_NAMES,
  type PartName,
  valueCount,
} from './levels';

function partAttributes(head: LevelsHead, name: PartName, heads: number[]): Attributes {
  const part: LevelsScores = head[name]!;
  const background = name === 'scores' ? head.background : undefined;
  return {
    [`${name}_heads`]: ints(heads),
    [`${name}_order`]: text(part.order ?? head.order),
    [`${name}_start`]: int((part.start ?? 0) + Number(background === 'first')),
    [`${name}_count`]: int(valueCount(head, name) - Number(!!background)),
    [`${name}_anchor_step`]: int(part.anchorStep ?? -1),
    [`${name}_logits`]: int(Number(part.activation === 'sigmoid')),
    [`${name}_power`]: float(part.power ?? 1),
  };
}

function formatAttributes(head: LevelsHead): Attributes {
  const { anchors, keypoints, boxFormat } = head;
  const [centre, size] = boxFormat === 'priors' ? (head.variances ?? [0.1, 0.2]) : [1, 1];
  return {
    strides: floats(head.strides),
    anchor_counts: ints(anchorCounts(head)),
    cell_offsets: floats(cellOffsets(head)),
    box_format: text(boxFormat),
    centre_variance: float(centre),
    size_variance: float(size),
    first_class_id: int(Number(head.background === 'first')),
    inclusive_edges: int(Number(!!head.inclusiveEdges)),
    max_candidates: int(head.maxCandidates ?? 0),
    blend: text(head.blend ?? 'none'),
    ...(anchors && { anchors: floats(anchors.flat(2)) }),
    ...(keypoints && {
      keypoints_have_scores: int(Number(!!keypoints.hasScores)),
      keypoints_unit: text(keypoints.unit ?? 'stride'),
      keypoints_scale: float(keypoints.scale ?? 1),
      keypoints_cell_offset: float(keypoints.cellOffset ?? 0),
    }),
  };
}

export function toLevelsNode(
  nodes: HeadNodes,
  { description, scoreValues }: RawHead,
): { heads: string[]; attributes: Attributes } {
  const attributes = formatAttributes(description);
  const heads: string[] = [];
  for (const name of PART_NAMES) {
    const part = description[name];
    if (!part) continue;
    const outputs = outputsOf(description, part);
    const places = new Map<string, number>();
    for (const output of new Set(outputs)) {
      const head =
        part.activation === 'softmax' ? nodes.softmaxOfRuns(output, scoreValues) : output;
      if (!heads.includes(head)) heads.push(head);
      places.set(output, heads.indexOf(head));
    }
    const byLevel = outputs.map((output) => places.get(output)!);
    Object.assign(attributes, partAttributes(description, name, byLevel));
  }
  return { heads: nodes.inOneType(heads), attributes };
}
