// From what each tile and the whole picture saw to one box for each object.
import { setImmediate } from 'node:timers/promises';
import type { Box, Detection } from '../base/types';
import { hull, intersection, iou, shareInside, touches } from '../geometry/boxes';

/** A box that ends this near a seam, as a share of the tile, may go on behind it. */
const SEAM_MARGIN = 0.01;
const SAME_OBJECT_IOU = 0.5;
/** A cut box that lies this much inside a better one is a piece of it. */
const PIECE_SHARE = 0.8;
/** In the network's pixels. The whole picture has a say only on objects that are this large in it. */
const LEAST_SIDE_IN_WHOLE = 64;
const WHOLE_WEIGHT = 2;
const CUT_WEIGHT = 0.3;

export interface View {
  region: Box;
  /** In the picture's pixels. */
  detections: readonly Detection[];
}

export interface MergeOptions {
  scoreThreshold: number;
  iouThreshold: number;
  classAgnostic: boolean;
  /** By how much the whole picture was scaled on its way into the network. */
  wholeScale: number;
}

interface Sighting extends Detection {
  view: View;
  isCut: boolean;
  /** The view and the box, both carried a little past the seams, so that they meet with no overlap too. */
  field: Box;
  reach: Box;
}

interface Thing extends Detection {
  isCut: boolean;
  sightings: Sighting[];
}

function toSightings(view: View, picture: Box): Sighting[] {
  const { region } = view;
  const margin = SEAM_MARGIN * Math.min(region.x2 - region.x1, region.y2 - region.y1);
  const seams = (['x1', 'y1', 'x2', 'y2'] as const).filter(
    (edge) => region[edge] !== picture[edge],
  );
  const field = { ...region };
  for (const edge of seams) field[edge] += edge.endsWith('1') ? -margin : margin;
  return view.detections.map((detection) => {
    const cut = seams.filter((edge) => Math.abs(detection.box[edge] - region[edge]) < margin);
    const reach = { ...detection.box };
    for (const edge of cut) reach[edge] = field[edge];
    return { ...detection, view, isCut: cut.length > 0, field, reach };
  });
}

/** Two views can only be compared where both of them look. */
function agreement(a: Sighting, b: Sighting): number {
  const shared = intersection(a.field, b.field);
  return iou(intersection(a.reach, shared), intersection(b.reach, shared));
}

/** Things by the views that they touch, so that each is compared with its neighbours only. */
class Neighbours {
  readonly #things = new Map<View, Set<Thing>>();

  constructor(readonly views: readonly View[]) {}

  add(thing: Thing, box = thing.box): void {
    for (const view of this.views) {
      if (touches(view.region, box)) this.#things.set(view, this.in(view).add(thing));
    }
  }

  in(view: View): Set<Thing> {
    return this.#things.get(view) ?? new Set();
  }
}

/** Leaves the event loop free, as a low threshold on a huge picture gives very many boxes. */
async function inTurns<T>(items: readonly T[], visit: (item: T) => void): Promise<void> {
  for (const [i, item] of items.entries()) {
    if (i % 256 === 255) await setImmediate();
    visit(item);
  }
}

/** An uncut box stands for its thing. Where there is none, the pieces are joined. */
async function gather(sightings: Sighting[], views: readonly View[]): Promise<Thing[]> {
  const things: Thing[] = [];
  const neighbours = new Neighbours(views);
  sightings.sort((a, b) => Number(a.isCut) - Number(b.isCut) || b.score - a.score);
  await inTurns(sightings, (sighting) => {
    const { label, classId, score, box, isCut, view, reach } = sighting;
    let [match, best]: [Thing | undefined, number] = [undefined, SAME_OBJECT_IOU];
    for (const thing of neighbours.in(view)) {
      if (thing.classId !== classId || !touches(thing.box, reach)) continue;
      // What one view tells apart is two things.
      if (thing.sightings.some((other) => other.view === view)) continue;
      const agreed = Math.max(...thing.sightings.map((other) => agreement(sighting, other)));
      if (agreed > best) [match, best] = [thing, agreed];
    }
    if (!match) things.push((match = { label, classId, score, box, isCut, sightings: [] }));
    match.sightings.push(sighting);
    if (match.isCut) match.box = hull(match.box, box);
    neighbours.add(match, hull(match.box, reach));
  });
  return things;
}

/**
 * The root mean square over the views, which lets one that is sure outvote a few misses. A miss
 * votes 0, with little weight unless the view had nearly all of the thing.
 */
function vote(
  { box, sightings, isCut }: Thing,
  tiles: readonly View[],
  whole: View,
  isLarge: boolean,
): number {
  let [sum, weights] = [0, 0];
  for (const { view, score, isCut: isPiece } of sightings) {
    const weight = view === whole ? WHOLE_WEIGHT : isPiece ? CUT_WEIGHT : 1;
    sum += weight * score ** 2;
    weights += weight;
  }
  const hasMissed = (view: View): boolean => sightings.every((sighting) => sighting.view !== view);
  for (const tile of tiles) {
    if (touches(box, tile.region) && hasMissed(tile)) weights += shareInside(box, tile.region) ** 4;
  }
  if (isCut && isLarge && hasMissed(whole)) weights += WHOLE_WEIGHT;
  return Math.sqrt(sum / weights);
}

async function suppress(
  things: Thing[],
  tiles: readonly View[],
  options: MergeOptions,
): Promise<Detection[]> {
  const kept: Detection[] = [];
  const neighbours = new Neighbours(tiles);
  things.sort((a, b) => b.score - a.score);
  await inTurns(things, (thing) => {
    const { label, classId, score, box, isCut } = thing;
    for (const tile of tiles.filter(({ region }) => touches(region, box))) {
      for (const better of neighbours.in(tile)) {
        if (better.classId !== classId && !options.classAgnostic) continue;
        if (iou(box, better.box) > options.iouThreshold) return;
        if (isCut && shareInside(box, better.box) > PIECE_SHARE) return;
      }
    }
    neighbours.add(thing);
    kept.push({ label, classId, score, box });
  });
  return kept;
}

export async function merge(
  tiles: readonly View[],
  whole: View,
  options: MergeOptions,
): Promise<Detection[]> {
  const isLarge = ({ box }: Detection): boolean =>
    Math.max(box.x2 - box.x1, box.y2 - box.y1) * options.wholeScale > LEAST_SIDE_IN_WHOLE;
  const sightings = [
    ...tiles.flatMap((tile) => toSightings(tile, whole.region)),
    ...toSightings(whole, whole.region).filter(isLarge),
  ];
  const things = await gather(sightings, [...tiles, whole]);
  await inTurns(things, (thing) => (thing.score = vote(thing, tiles, whole, isLarge(thing))));
  return suppress(
    things.filter(({ score }) => score > options.scoreThreshold),
    tiles,
    options,
  );
}
