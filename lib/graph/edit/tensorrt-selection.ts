// The selection of TensorRT's NMS plugins, in standard nodes, for a whole batch and with no Loop.
// A score of -Infinity marks what has dropped out, so that only NMS has an output of varying size.
import { int, ints } from '../../onnx/build';
import type { Expressions } from '../../onnx/expressions';
import { isEfficient, type NmsPlugin } from '../../onnx/tensorrt-nms';
import { forOverlap, toCorners } from './tensorrt-boxes';

/** Each is [batch, count]. */
interface Candidates {
  scores: string;
  proposals: string;
  classIds: string;
}

/** Each image's best first. The rows after its last detection are not valid, and hold anything. */
export interface Selected extends Candidates {
  corners: string;
  isValid: string;
}

/** The next fp32 number down. To exceed it is to reach the given one. */
function justBelow(value: number): number {
  const single = Float32Array.of(value);
  if (!Number.isFinite(single[0])) return value;
  if (single[0] === 0) return -(2 ** -149);
  new Int32Array(single.buffer)[0]! -= Math.sign(value);
  return single[0]!;
}

function scoreToExceed(plugin: NmsPlugin): number {
  const { scoreThreshold: threshold, logits } = plugin;
  if (!isEfficient(plugin)) return threshold;
  if (!logits) return justBelow(threshold);
  const probability = Math.min(Math.max(threshold, 0), 1);
  return justBelow(Math.log(probability / (1 - probability)));
}

function findCandidates(e: Expressions, plugin: NmsPlugin, scores: string): Candidates {
  const classes = e.length(scores, 2);
  const isBackground = e.op('Equal', e.range(classes), e.integer(plugin.background));
  const bars = e.op('Where', isBackground, e.float(Infinity), e.float(scoreToExceed(plugin)));
  const passing = e.op('Where', e.op('Greater', scores, bars), scores, e.float(-Infinity));
  const best = (values: string, axis: number): [string, string] =>
    e.best(values, e.lesser(e.shape(plugin.candidates), e.length(values, axis)));
  if (isEfficient(plugin)) {
    const [values, positions] = best(e.reshape(passing, 0, -1), 1);
    const proposals = e.op('Div', positions, classes);
    return { scores: values, proposals, classIds: e.op('Mod', positions, classes) };
  }
  const [values, positions] = best(
    e.builder.value('Transpose', [passing], { perm: ints([0, 2, 1]) }),
    2,
  );
  const classIds = e.op('Expand', e.reshape(e.range(classes), 1, -1, 1), e.op('Shape', values));
  return {
    scores: e.reshape(values, 0, -1),
    proposals: e.reshape(positions, 0, -1),
    classIds: e.reshape(classIds, 0, -1),
  };
}

/** The boxes and scores for NMS. Its batch and box indices number the candidates in their order. */
function groupByClass(
  e: Expressions,
  plugin: NmsPlugin,
  { scores, classIds }: Candidates,
  boxes: string,
  classes: string,
): [boxes: string, scores: string] {
  if (!isEfficient(plugin)) {
    const groups = e.op('Mul', e.length(scores, 0), classes);
    return [e.reshape(boxes, groups, -1, 4), e.reshape(scores, groups, 1, -1)];
  }
  const row = e.reshape(scores, 0, 1, -1);
  if (plugin.classAgnostic) return [boxes, row];
  const column = e.reshape(e.range(classes), 1, -1, 1);
  const isOwn = e.op('Equal', e.reshape(classIds, 0, 1, -1), column);
  return [boxes, e.op('Where', isOwn, row, e.float(-Infinity))];
}

/** The candidates' scores, without those that are suppressed. */
function suppress(
  e: Expressions,
  plugin: NmsPlugin,
  scores: string,
  grouped: [boxes: string, scores: string],
): string {
  const { iouThreshold, limit } = plugin;
  const overlap = Math.min(isEfficient(plugin) ? justBelow(iouThreshold) : iouThreshold, 1);
  const settings = [e.integer(limit), e.float(overlap), e.float(-Infinity)];
  const kept = e.op('NonMaxSuppression', ...grouped, ...settings);
  const column = (index: number): string =>
    e.builder.value('Gather', [kept, e.integer(index)], { axis: int(1) });
  const positions = e.op('Add', e.op('Mul', column(0), e.length(grouped[0], 1)), column(2));
  const all = e.reshape(scores, -1);
  const none = e.filled(e.op('Shape', all), -Infinity);
  const survivors = e.op('ScatterElements', none, positions, e.op('Gather', all, positions));
  return e.op('Reshape', survivors, e.op('Shape', scores));
}

/** Takes the plugin's inputs in fp32. */
export function select(e: Expressions, plugin: NmsPlugin, boxes: string, given: string): Selected {
  const scores = e.reshape(given, 0, 0, -1);
  const candidates = findCandidates(e, plugin, scores);

  const perProposal = e.length(e.reshape(boxes, 0, 0, -1, 4), 2);
  const rows = e.op(
    'Add',
    e.op('Mul', candidates.proposals, perProposal),
    e.op('Mod', candidates.classIds, perProposal),
  );
  // Constant boxes may serve a whole batch.
  const batch = e.op('Expand', e.reshape(boxes, 0, -1, 4), e.shape(e.length(scores, 0), 1, 1));
  const corners = toCorners(e, plugin, e.pickBoxes(batch, rows));
  const overlapping = forOverlap(e, plugin, corners);
  const grouped = groupByClass(e, plugin, candidates, overlapping, e.length(scores, 2));
  const survivors = suppress(e, plugin, candidates.scores, grouped);

  // There may be fewer candidates than the outputs have rows.
  const padding = e.filled(e.shape(e.length(scores, 0), plugin.limit), -Infinity);
  const [best, positions] = e.best(e.concat(1, survivors, padding), e.shape(plugin.limit));
  const isValid = e.op('Greater', best, e.float(-Infinity));
  const chosen = e.op('Where', isValid, positions, e.integer(0));
  return {
    isValid,
    scores: plugin.logits ? e.op('Sigmoid', best) : best,
    corners: e.pickBoxes(corners, chosen),
    proposals: e.pick(candidates.proposals, chosen),
    classIds: e.pick(candidates.classIds, chosen),
  };
}
