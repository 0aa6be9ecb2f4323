// Reads and checks the masks, keypoints and corners of a COCO annotation.
import type { Size } from '../base/types';
import { expandCounts } from '../geometry/rle';
import { type Entry, type Need, toNumber } from './coco-fields';
import { asCorners, fromFlagged, type Shape } from './shapes';
import type { ShapeName } from './types';

/** No image that can be decoded is larger. */
const MOST_SIDE = 2 ** 20;

const isAbsent = (value: unknown): boolean =>
  value === undefined || value === null || (Array.isArray(value) && value.length === 0);
const numbersIn = (value: unknown): number[] =>
  Array.isArray(value) ? value.map(toNumber) : [NaN];
const isCoordinate = (value: number): boolean => Math.abs(value) <= 16 * MOST_SIDE;

function readPolygons(lists: unknown[], need: Need): number[][] {
  // Some tools leave out the outer list where there is one polygon.
  const polygons = (lists.some(Array.isArray) ? lists : [lists]).map(numbersIn);
  const areSound = polygons.every((each) => each.length % 2 === 0 && each.every(isCoordinate));
  need('segmentation', areSound, 'a list of polygons, each [x, y, x, y, ...] in pixels');
  return polygons.filter(({ length }) => length >= 6);
}

function expand(counts: string, size: Size): number[] {
  // Python's str() of bytes gives this form, with each backslash doubled. No real text has a quote.
  const quoted = /^b'(.*)'$/.exec(counts)?.[1];
  return expandCounts(quoted?.replaceAll('\\\\', '\\') ?? counts, size) ?? [];
}

function readRuns({ size, counts }: Entry, image: Size | undefined, need: Need): Shape {
  const [height = NaN, width = NaN, ...more] = numbersIn(size);
  const isSide = (side: number): boolean => Number.isInteger(side) && side > 0 && side <= MOST_SIDE;
  need(
    'segmentation',
    isSide(width) && isSide(height) && more.length === 0,
    'polygons, or runs as { size: [height, width], counts }',
  );
  need(
    'segmentation',
    !image || (image.width === width && image.height === height),
    `of its image's [height, width], which is [${image?.height}, ${image?.width}] and not [${height}, ${width}]`,
  );
  const runs = typeof counts === 'string' ? expand(counts, { width, height }) : numbersIn(counts);
  const total = runs.reduce((sum, run) => sum + (Number.isInteger(run) && run >= 0 ? run : NaN), 0);
  need(
    'segmentation',
    total === width * height,
    `runs whose counts add up to ${height} × ${width}`,
  );
  return { kind: 'runs', size: { width, height }, runs };
}

type Reader = (entry: Entry, need: Need, image: Size | undefined) => Shape | undefined;

const READERS: Record<ShapeName, Reader> = {
  masks({ segmentation }, need, image) {
    if (isAbsent(segmentation)) return undefined;
    if (!Array.isArray(segmentation)) return readRuns(Object(segmentation) as Entry, image, need);
    const polygons = readPolygons(segmentation, need);
    return polygons.length > 0 ? { kind: 'polygons', polygons } : undefined;
  },
  keypoints({ keypoints }, need) {
    if (isAbsent(keypoints)) return undefined;
    const values = numbersIn(Array.isArray(keypoints) && keypoints.flat());
    const isFlag = (value: number, i: number): boolean => i % 3 < 2 || value <= 3;
    const areSound = values.length % 3 === 0 && values.every(isCoordinate) && values.every(isFlag);
    need('keypoints', areSound, 'x, y and a flag of 0, 1 or 2 for each keypoint');
    return fromFlagged(values);
  },
  rotated({ segmentation }, need) {
    const [only, other] = Array.isArray(segmentation) ? readPolygons(segmentation, need) : [];
    return only && !other ? asCorners(only) : undefined;
  },
};

export function readCocoShape(name: ShapeName, ...given: Parameters<Reader>): Shape | undefined {
  const [shape, area] = [READERS[name](...given), toNumber(given[0].area)];
  // Converters that do not know an area write 0 or 1, or a share of the image.
  return shape && area > 1 ? { ...shape, area } : shape;
}
