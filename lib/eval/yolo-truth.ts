// A folder with one text file for each image, and a line in it for each object.
import { basename } from 'node:path';
import { readTextFile } from '../base/files';
import { describe } from '../base/invalid';
import type { Size } from '../base/types';
import { abridged, counted } from '../base/words';
import type { Rectangle } from '../geometry/boxes';
import { filesIn } from '../image/find-images';
import { readLabels } from './label-file';
import { pairFiles } from './pair-files';
import { badAnnotations, type LabelledImage, type TrueObject, type Truth } from './truth';

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
/** Labelling tools let a box run a little over the image's edge. */
const SLACK = 0.05;

interface Label {
  category: number;
  /** In shares of the image. */
  rectangle: Rectangle;
}

function outlineToRectangle(points: number[]): Rectangle {
  const [xs = [], ys = []] = [0, 1].map((axis) =>
    points.filter((_, i) => i % 2 === axis).sort((a, b) => a - b),
  );
  return [xs[0]!, ys[0]!, xs.at(-1)! - xs[0]!, ys.at(-1)! - ys[0]!];
}

/** Returns the fault of a malformed line. */
function parseLine(line: string, classes: number): Label | string {
  const words = line.split(/\s+/);
  const odd = words.find((word) => !NUMBER.test(word));
  if (odd)
    return `${describe(odd)} is not a number. Use spaces between numbers, and a point for decimals.`;
  const [category = 0, ...values] = words.map(Number);
  if (values.length < 4 || values.length % 2 !== 0) {
    return `it has ${counted(words.length, 'number')}, and needs class, centre x, centre y, width and height.`;
  }
  if (!Number.isInteger(category) || category < 0 || category >= classes) {
    return `the class ${category} is not a whole number from 0 to ${classes - 1}.`;
  }
  const [x = 0, y = 0, width = 0, height = 0] = values;
  const isBox = values.length === 4;
  if (
    values.some((value) => value < -SLACK || value > 1 + SLACK) ||
    (isBox && Math.min(width, height) < 0)
  ) {
    return "its coordinates must be shares of the image's size, from 0 to 1.";
  }
  return {
    category,
    rectangle: isBox ? [x - width / 2, y - height / 2, width, height] : outlineToRectangle(values),
  };
}

async function readLabelFile(path: string, classes: number): Promise<Label[]> {
  const lines = (await readTextFile('label file', path)).split(/\r\n?|\n/);
  return lines.flatMap((line, i) => {
    const label = line.trim() ? parseLine(line.trim(), classes) : [];
    if (typeof label === 'string') throw badAnnotations(`${path}, line ${i + 1}`, label);
    return label;
  });
}

function inPixels({ category, rectangle: shares }: Label, { width, height }: Size): TrueObject {
  const rectangle = shares.map((share, i) => share * (i % 2 === 0 ? width : height)) as Rectangle;
  return { category, rectangle, area: rectangle[2] * rectangle[3], isCrowd: false };
}

/** An image with no file has no objects. `modelClasses` is 0 where it is not known. */
export async function readYoloTruth(
  folder: string,
  files: readonly string[],
  modelClasses: number,
): Promise<Truth> {
  const texts = (await filesIn(folder, true)).filter((file) => /\.txt$/i.test(file));
  const names = texts.find((file) => basename(file) === 'classes.txt');
  const categories = names ? await readLabels(names) : undefined;
  const classes = categories?.length ?? (modelClasses || 2 ** 31);
  const labelFiles = texts.filter((file) => basename(file) !== 'classes.txt');
  const stemOf = (file: string): string => file.replace(/\.[^./\\]*$/, '');
  const pairs = pairFiles(files.map(stemOf), labelFiles.map(stemOf), folder);
  const paired = new Set(pairs);
  if (pairs.every((pair) => pair === undefined)) {
    throw badAnnotations(
      folder,
      `it has no label file for any image, such as ${basename(stemOf(files[0]!))}.txt.`,
    );
  }

  const images: LabelledImage[] = [];
  for (const [i, file] of files.entries()) {
    const pair = pairs[i];
    const labels = pair === undefined ? [] : await readLabelFile(labelFiles[pair]!, classes);
    images.push({ file, objectsAt: (size) => labels.map((label) => inPixels(label, size)) });
  }
  const strays = labelFiles.filter((_, i) => !paired.has(i));
  const warning = `Left out ${counted(strays.length, 'label file')} with no image: ${abridged(strays, 3)}`;
  return { categories, images, warnings: strays.length > 0 ? [warning] : [] };
}
