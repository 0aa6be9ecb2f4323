// From what each tile and the whole image saw to one box for each object.
import { inTurns } from '../base/in-turns';
import type { Box, Detection } from '../base/types';
import { hull, intersection, iou, shareInside, touches } from '../geometry/boxes';
import type { Task } from '../tasks/task';

/** A box that ends this near a seam, as a share of the tile, may go on behind it. */
const SEAM_MARGIN = 0.01;
const SAME_OBJECT_IOU = 0.5;
/** A cut box that lies this much inside a better one is a piece of it. */
const PIECE_SHARE = 0.8;
/** In the network's pixels. The whole image has a say only on objects that are this large in it. */
const LEAST_SIDE_IN_WHOLE = 64;
const WHOLE_WEIGHT = 2;
const CUT_WEIGHT = 0.3;

export interface View {
  region: Box;
  /** In the image's pixels. */
  detections: readonly Detection[];
}

export interface MergeOptions {
  scoreThreshold: number;
  iouThreshold: number;
  classAgnostic: boolean;
  /** By how much the whole image was scaled on its way into the network. */
  wholeScale: number;
  task: Pick<Task, 'overlap' | 'hasLooseBoxes' | 'join'>;
  signal?: AbortSignal;
}

interface TileDetection extends Detection {
  detection: Detection;
  view: View;
  isCut: boolean;
  /** The view and the box, both carried a little past the seams, so that they meet with no overlap too. */
  field: Box;
  reach: Box;
}

/** The detections of one object. An uncut first one gives whatever it carries beside its score. */
interface Cluster extends Pick<Detection, 'classId' | 'score' | 'box'> {
  isCut: boolean;
  members: TileDetection[];
}

function toTileDetections(view: View, image: Box): TileDetection[] {
  const { region } = view;
  const margin = SEAM_MARGIN * Math.min(region.x2 - region.x1, region.y2 - region.y1);
  const seams = (['x1', 'y1', 'x2', 'y2'] as const).filter((edge) => region[edge] !== image[edge]);
  const field = { ...region };
  for (const edge of seams) field[edge] += edge.endsWith('1') ? -margin : margin;
  return view.detections.map((detection) => {
    const cut = seams.filter((edge) => Math.abs(detection.box[edge] - region[edge]) < margin);
    const reach = { ...detection.box };
    for (const edge of cut) reach[edge] = field[edge];
    return { ...detection, detection, view, isCut: cut.length > 0, field, reach };
  });
}

/** Two views can only be compared where both of them look. */
function agreement(a: TileDetection, b: TileDetection, task: MergeOptions['task']): number {
  if (task.hasLooseBoxes && !a.isCut && !b.isCut) return task.overlap(a, b);
  const shared = intersection(a.field, b.field);
  return iou(intersection(a.reach, shared), intersection(b.reach, shared));
}

/** Clusters by the views that they touch, so that each is compared with its neighbours only. */
class Neighbours {
  readonly #clusters = new Map<View, Set<Cluster>>();

  constructor(readonly views: readonly View[]) {}

  add(cluster: Cluster, box = cluster.box): void {
    for (const view of this.views) {
      if (touches(view.region, box)) this.#clusters.set(view, this.in(view).add(cluster));
    }
  }

  in(view: View): Set<Cluster> {
    return this.#clusters.get(view) ?? new Set();
  }
}

/** An uncut box stands for its object. Where there is none, the pieces are joined. */
async function gather(
  members: TileDetection[],
  views: readonly View[],
  { task, signal }: MergeOptions,
): Promise<Cluster[]> {
  const clusters: Cluster[] = [];
  const neighbours = new Neighbours(views);
  members.sort((a, b) => Number(a.isCut) - Number(b.isCut) || b.score - a.score);
  await inTurns(members, signal, (member) => {
    const { classId, score, box, isCut, view, reach } = member;
    let [match, best]: [Cluster | undefined, number] = [undefined, SAME_OBJECT_IOU];
    for (const cluster of neighbours.in(view)) {
      if (cluster.classId !== classId || !touches(cluster.box, reach)) continue;
      // What one view tells apart is two objects.
      if (cluster.members.some((other) => other.view === view)) continue;
      const agreed = Math.max(...cluster.members.map((other) => agreement(member, other, task)));
      if (agreed > best) [match, best] = [cluster, agreed];
    }
    if (!match) clusters.push((match = { classId, score, box, isCut, members: [] }));
    match.members.push(member);
    if (match.isCut) match.box = hull(match.box, box);
    neighbours.add(match, hull(match.box, reach));
  });
  return clusters;
}

/**
 * The root mean square over the views, which lets one that is sure outvote a few misses. A miss
 * votes 0, with little weight unless the view had nearly all of the object.
 */
function vote(
  { box, members, isCut }: Cluster,
  tiles: readonly View[],
  whole: View,
  isLarge: boolean,
): number {
  let [sum, weights] = [0, 0];
  for (const { view, score, isCut: isPiece } of members) {
    const weight = view === whole ? WHOLE_WEIGHT : isPiece ? CUT_WEIGHT : 1;
    sum += weight * score ** 2;
    weights += weight;
  }
  const hasMissed = (view: View): boolean => members.every((member) => member.view !== view);
  for (const tile of tiles) {
    if (touches(box, tile.region) && hasMissed(tile)) weights += shareInside(box, tile.region) ** 4;
  }
  if (isCut && isLarge && hasMissed(whole)) weights += WHOLE_WEIGHT;
  return Math.sqrt(sum / weights);
}

function toDetection(cluster: Cluster, image: Box, { task }: MergeOptions): Detection {
  const { members, score, box, isCut } = cluster;
  const pieces = members.map(({ detection }) => detection);
  const joined = isCut && pieces.length > 1 && task.join?.(pieces, image);
  return { ...pieces[0]!, score, box, ...joined };
}

async function suppress(
  clusters: Cluster[],
  tiles: readonly View[],
  image: Box,
  options: MergeOptions,
): Promise<Detection[]> {
  const kept = new Map<Cluster, Detection>();
  const neighbours = new Neighbours(tiles);
  clusters.sort((a, b) => b.score - a.score);
  await inTurns(clusters, options.signal, (cluster) => {
    const { classId, box, isCut } = cluster;
    const detection = toDetection(cluster, image, options);
    for (const tile of tiles.filter(({ region }) => touches(region, box))) {
      for (const better of neighbours.in(tile)) {
        if (better.classId !== classId && !options.classAgnostic) continue;
        if (options.task.overlap(detection, kept.get(better)!) > options.iouThreshold) return;
        if (isCut && shareInside(box, better.box) > PIECE_SHARE) return;
      }
    }
    neighbours.add(cluster);
    kept.set(cluster, detection);
  });
  return [...kept.values()];
}

export async function merge(
  tiles: readonly View[],
  whole: View,
  options: MergeOptions,
): Promise<Detection[]> {
  const isLarge = ({ box }: { box: Box }): boolean =>
    Math.max(box.x2 - box.x1, box.y2 - box.y1) * options.wholeScale > LEAST_SIDE_IN_WHOLE;
  // A low threshold on a huge image gives very many boxes, so every step takes turns.
  const members: TileDetection[] = [];
  await inTurns([...tiles, whole], options.signal, (view) => {
    for (const member of toTileDetections(view, whole.region))
      if (view !== whole || isLarge(member)) members.push(member);
  });
  const clusters = await gather(members, [...tiles, whole], options);
  await inTurns(
    clusters,
    options.signal,
    (cluster) => (cluster.score = vote(cluster, tiles, whole, isLarge(cluster))),
  );
  return suppress(
    clusters.filter(({ score }) => score > options.scoreThreshold),
    tiles,
    whole.region,
    options,
  );
}
