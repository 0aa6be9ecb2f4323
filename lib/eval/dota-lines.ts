// A line of a DOTA label file has four corners in pixels, a category's name, and 1 if it is difficult.
import { linesOf } from './label-file';
import { rectangleAround } from './shapes';
import { badAnnotations, type TrueObject } from './truth';
import { NUMBER, placeOf } from './yolo-lines';

const HEADER = /^(imagesource|gsd|acquisition dates?)\s*:/i;
const MOST_COORDINATE = 2 ** 24;

export type DotaObject = Omit<TrueObject, 'category'> & { name: string };

/** No line of YOLO's has a word. Decimal commas pass here, so that the message is about them. */
export function isDota(text: string): boolean {
  const first = linesOf(text).find(Boolean) ?? '';
  return HEADER.test(first) || /^([\d.,e+-]+\s+){8}\p{L}/u.test(first);
}

export function parseDotaLines(file: string, text: string): DotaObject[] {
  return linesOf(text).flatMap((content, i) => {
    if (!content || HEADER.test(content)) return [];
    const words = content.split(/\s+/);
    const points = words.slice(0, 8).map((word) => (NUMBER.test(word) ? Number(word) : NaN));
    const rest = words.slice(8);
    // Tools that cut images into tiles write 2 for an object that was cut.
    const flag = rest.length > 1 && NUMBER.test(rest.at(-1)!) ? Number(rest.pop()) : 0;
    const arePoints = points.every((value) => Math.abs(value) <= MOST_COORDINATE);
    if (!arePoints || !rest[0] || NUMBER.test(rest[0]) || ![0, 1, 2].includes(flag)) {
      throw badAnnotations(
        placeOf({ file, line: i + 1 }),
        "DOTA's labels need x and y of four corners, a category's name, and 0 or 1 for difficult. " +
          'Use spaces between them, and a point for decimals.',
      );
    }
    const rectangle = rectangleAround(points);
    return {
      name: rest.join(' '),
      rectangle,
      area: rectangle[2] * rectangle[3],
      isCrowd: false,
      isDifficult: flag > 0,
      shape: { kind: 'corners', points },
    };
  });
}
