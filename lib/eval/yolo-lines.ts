// A line of a YOLO label file has a class, and then a box, an outline, or a box with keypoints.
import { describe } from '../base/invalid';
import { counted } from '../base/words';
import type { Rectangle } from '../geometry/boxes';
import { linesOf } from './label-file';
import { asCorners, asKeypoints, fromFlagged, rectangleAround, type Shape } from './shapes';
import { badAnnotations, type TrueObject } from './truth';
import type { ShapeName } from './types';

export const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
/** Labelling tools let a box run a little over the image's edge. */
const SLACK = 0.05;
const POSE_REMEDY = 'If these are pose labels, give a data.yaml with kpt_shape.';

export interface Row {
  file: string;
  line: number;
  classId: number;
  values: number[];
}

/** What follows the box in a line of pose labels. */
export interface KeypointForm {
  values: number;
  hasFlags: boolean;
}

export const placeOf = ({ file, line }: Pick<Row, 'file' | 'line'>): string =>
  `${file}, line ${line}`;

/** Drops a line that repeats another, as Ultralytics does. */
export function parseRows(file: string, text: string): { rows: Row[]; repeated: number } {
  const rows = new Map<string, Row>();
  let count = 0;
  for (const [i, content] of linesOf(text).entries()) {
    if (!content) continue;
    const refuse = (fault: string): Error => badAnnotations(placeOf({ file, line: i + 1 }), fault);
    const words = content.split(/\s+/);
    const odd = words.find((word) => !NUMBER.test(word));
    if (odd) {
      throw refuse(
        `${describe(odd)} is not a number. Use spaces between numbers, and a point for decimals.`,
      );
    }
    const numbers = words.map(Number);
    const [classId = 0, ...values] = numbers;
    if (!Number.isInteger(classId) || classId < 0 || classId >= 2 ** 31)
      throw refuse(`the class ${classId} is not a whole number from 0 up.`);
    rows.set(numbers.join(), { file, line: i + 1, classId, values });
    count++;
  }
  return { rows: [...rows.values()], repeated: count - rows.size };
}

const isShare = (value: number): boolean => value >= -SLACK && value <= 1 + SLACK;

/** Which x and y of the points lie in the box that the line's first four numbers would be. */
function inOwnBox([x = 0, y = 0, width = 0, height = 0]: number[], points: number[]): boolean[] {
  return points.map(
    (value, i) => Math.abs(value - (i % 2 ? y : x)) <= (i % 2 ? height : width) / 2 + SLACK,
  );
}

/** The share of a line's later numbers that could be keypoints. One that is not labelled is 0, 0. */
function fitToPose(values: number[]): number {
  const [x = 0, y = 0, width = 0, height = 0, ...points] = values;
  const [x3 = 0, y3 = 0, x4 = 0, y4 = 0] = points;
  // A rotated box is four corners, whose diagonals share their middle.
  const skew = Math.abs(x + x3 - width - x4) + Math.abs(y + y3 - height - y4);
  if (points.length === 4 && skew < 0.002) return 0;
  if (![x - width / 2, x + width / 2, y - height / 2, y + height / 2].every(isShare)) return 0;
  const fitting = inOwnBox(values, points).filter((isInside, i) => isInside || points[i] === 0);
  return fitting.length / points.length;
}

/** How many keypoints lines of one length have, where the numbers leave little doubt. */
function countKeypoints(lines: number[][]): number | undefined {
  const count = lines[0]!.length - 4;
  const flags = lines.flatMap((values) => values.filter((_, i) => i > 4 && i % 3 === 0));
  // An outline can touch the image's edge at 0 and 1, but has no 2 and no odd length.
  const hasFlags =
    count % 3 === 0 &&
    flags.every((flag) => [0, 1, 2].includes(flag)) &&
    (count % 2 === 1 || flags.includes(2));
  if (hasFlags) return count / 3;
  if (count % 2 === 1 || count < 4 || lines.length < 3) return undefined;
  // As an outline, each of these would have a spike at its second point.
  const spiked = lines.filter((values) => inOwnBox(values, values.slice(2, 4)).includes(false));
  const isPose = spiked.length > lines.length / 2 && lines.every((each) => fitToPose(each) === 1);
  return isPose ? count / 2 : undefined;
}

/** For labels with no kpt_shape. There is a `form` if they have keypoints. */
export function guessKeypoints(rows: readonly Row[]): { form?: KeypointForm; warnings: string[] } {
  const long = rows.filter(({ values }) => values.length > 4);
  const [first, lines] = [long[0], long.map(({ values }) => values)];
  if (!first || lines.some(({ length }) => length !== first.values.length)) return { warnings: [] };
  const wereRead = `Lines such as ${placeOf(first)} were read as`;
  const keypoints = countKeypoints(lines);
  if (keypoints) {
    const warning = `${wereRead} pose labels, with a box and ${counted(keypoints, 'keypoint')}. Confirm it with kpt_shape in a data.yaml.`;
    const values = first.values.length - 4;
    return { form: { values, hasFlags: values === 3 * keypoints }, warnings: [warning] };
  }
  const mayBePose = lines.filter((each) => fitToPose(each) >= 0.75).length >= 0.8 * lines.length;
  const warning = `${wereRead} outlines, but could be boxes with keypoints. ${POSE_REMEDY}`;
  return { warnings: mayBePose ? [warning] : [] };
}

/** Without flags, a keypoint that is not labelled is negative, or at 0, 0. */
function toKeypoints(row: Row, { hasFlags }: KeypointForm): Shape | undefined {
  const values = row.values.slice(4);
  const isLabelled = (x: number, y: number): boolean => x >= 0 && y >= 0 && x + y > 0;
  const shape = hasFlags
    ? fromFlagged(values)
    : asKeypoints(
        values,
        values.flatMap((x, i) => (i % 2 ? [] : isLabelled(x, values[i + 1]!))),
      );
  // A limb may be labelled beyond the image's edge, but not as far as a number of pixels would be.
  const isFar = (value: number): boolean => Math.abs(value - 0.5) > 1.5;
  if (
    shape?.kind === 'keypoints' &&
    shape.points.some((each, i) => shape.labelled[i >> 1] && isFar(each))
  )
    throw badAnnotations(
      placeOf(row),
      "its keypoints must be shares of the image's size, from 0 to 1.",
    );
  return shape;
}

function toShape(row: Row, form: KeypointForm | undefined, name: ShapeName): Shape | undefined {
  if (form) return name === 'keypoints' ? toKeypoints(row, form) : undefined;
  if (name === 'rotated') return asCorners(row.values);
  const isOutline = name === 'masks' && row.values.length > 4;
  return isOutline ? { kind: 'polygons', polygons: [row.values] } : undefined;
}

/** In shares of the image, with the line's class id as its category. */
export function toObject(row: Row, form?: KeypointForm, shapes?: ShapeName): TrueObject {
  const [{ length }, keypointValues] = [row.values, form?.values];
  const refuse = (fault: string): Error =>
    badAnnotations(placeOf(row), length > 5 && !keypointValues ? `${fault} ${POSE_REMEDY}` : fault);
  const has = `it has ${counted(length + 1, 'number')}`;
  if (keypointValues && length !== 4 && length !== 4 + keypointValues)
    throw refuse(`${has}, and kpt_shape asks for ${5 + keypointValues}.`);
  const values = keypointValues ? row.values.slice(0, 4) : row.values;
  if (values.length < 4 || values.length % 2 !== 0)
    throw refuse(`${has}, and needs class, centre x, centre y, width and height.`);
  const [x = 0, y = 0, width = 0, height = 0] = values;
  const isBox = values.length === 4;
  if (!values.every(isShare) || (isBox && Math.min(width, height) < 0))
    throw refuse("its coordinates must be shares of the image's size, from 0 to 1.");
  const rectangle: Rectangle = isBox
    ? [x - width / 2, y - height / 2, width, height]
    : rectangleAround(values);
  const shape = shapes && toShape(row, form, shapes);
  return {
    category: row.classId,
    rectangle,
    area: rectangle[2] * rectangle[3],
    isCrowd: false,
    ...(shape && { shape }),
  };
}
