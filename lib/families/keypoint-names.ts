import { type Extras, valuesPerKeypoint } from '../onnx/detect-node';
import type { Model } from '../onnx/ir';
import type { Head } from '../tasks/head';
import { COCO_KEYPOINTS } from './coco';
import { FACE_LABELS, FIVE_LANDMARKS } from './levels/faces';
import { parseNameLists, parseNames } from './names';

const USUAL = [
  { labels: ['person'], names: COCO_KEYPOINTS },
  { labels: FACE_LABELS, names: FIVE_LANDMARKS.names },
];

/** By the model's metadata, or else as people's and faces' usually are. */
export function nameKeypoints(
  { metadata }: Model,
  extras: Extras,
  classes: number | undefined,
): Pick<Head, 'keypoints' | 'labels'> {
  const count = extras.count / valuesPerKeypoint(extras);
  // For a data set with no names, Ultralytics writes the numbers.
  const namesByClass = parseNameLists(metadata.get('kpt_names')).map((names) =>
    names?.length === count && names.some((name, i) => name !== String(i)) ? names : undefined,
  );
  const [label] = parseNames(metadata.get('names')) ?? [];
  const usual = USUAL.find(
    ({ labels, names }) =>
      classes === 1 && names.length === count && (label?.toLowerCase() ?? labels[0]) === labels[0],
  );
  return {
    labels: usual?.labels,
    keypoints: { count, hasScores: extras.hasScores, names: usual?.names, namesByClass },
  };
}
