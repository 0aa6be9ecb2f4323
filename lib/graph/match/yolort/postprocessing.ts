// Decides whether the nodes around an NMS compute exactly what halfbox.Detect does.
//
// Exporters spell the same tail in many ways, and simplifiers fold parts of it, so this does not
// compare nodes. It reads the anchors and strides off an evaluation with zero logits, and then
// requires evaluations on noise, at several sizes, to equal Detect's formulas.
import { applyMapping, type Mapping, UNCHANGED } from '../../../geometry/mapping';
import {
  attribute,
  DataType,
  elementCount,
  isHalfOrSingle,
  isStandard,
  type Node,
} from '../../../onnx/ir';
import type { Scope } from '../../../onnx/scope';
import { isConvOrShape } from '../../analysis/convs';
import { contains, findThreshold } from '../../analysis/selection-nodes';
import {
  attempt,
  expect,
  expectBox,
  expectClose,
  expectDims,
  noise,
} from '../../symbolic/lazy-tensor';
import { type Decoding, readAnchors } from '../anchor-decoding';
import { batchSizes, findHeads } from '../head-convs';
import { type Site, Trial, type TrialOptions } from './evaluation';
import {
  findMeasured,
  mappingBetween,
  type Measured,
  measuredMapping,
  type ScaleBack,
  type Sizes,
} from './scale-back';

interface Outputs {
  scores: string;
  classIds: string;
  boxes: string;
}

export interface Tail {
  heads: string[];
  decoding: Decoding;
  scoreThreshold: number;
  iouThreshold: number;
  maxDetections: number;
  scaleBack: ScaleBack;
  outputs: Outputs;
  nodes: Node[];
}

/** More than any graph's own cap, which then shows as the length of its outputs. */
const MANY = 2 ** 30;
const MAX_LEVELS = 16;

/** Shrinking and enlarging, upright and sideways, and far enough out to expose any limit. */
// prettier-ignore
const SIZES: Sizes[] = [
  { picture: [1080, 810], canvas: [640, 512] },
  { picture: [37, 101], canvas: [256, 640] },
  { picture: [1, 2], canvas: [4096, 4096] },
  { picture: [90001, 70001], canvas: [96, 32] },
];

function boxAt(boxes: { at(index: number): number }, position: number): number[] {
  return [0, 1, 2, 3].map((edge) => boxes.at(position * 4 + edge));
}

function readDecoding(zeros: Trial, noisy: Trial, batch: number): Decoding {
  const { planes, rows } = zeros.geometry;
  const batchIndex = Array.from({ length: batch }).findIndex(
    (_, i) => Math.abs(noisy.scores.at(0) - noisy.geometry.score(0, 0, i)) < 1e-12,
  );
  expect(batchIndex >= 0);
  return { ...readAnchors(planes, (row) => boxAt(zeros.nmsInput(0), rows - 1 - row)), batchIndex };
}

function readOutputs(root: Scope, trial: Trial, names: string[]): Outputs {
  const classIds = names.find((name) => root.type(name) === DataType.int64);
  const [scores, boxes] = [1, 2].map((rank) =>
    names.find((n) => isHalfOrSingle(root.type(n)) && trial.output(n).dims.length === rank),
  );
  expect(names.length === 3 && classIds && scores && boxes);
  return { classIds, scores, boxes };
}

function checkCandidates(trial: Trial, decoding: Decoding): void {
  const [boxes, scores, classIds] = [0, 1, 5].map((position) => trial.nmsInput(position));
  expectDims(boxes!, [1, MANY, 4]);
  expectDims(scores!, [1, 1, MANY]);
  expectDims(classIds!, [MANY]);
  const { geometry } = trial;
  for (let position = 0; position < trial.distinctCandidates; position++) {
    const [row, classId] = trial.candidate(position);
    const score = geometry.score(row, classId, decoding.batchIndex);
    expectClose(trial.scores.at(row * geometry.classes + classId), score);
    expectClose(scores!.at(position), score);
    expectClose(classIds!.at(position), classId);
    expectBox(boxAt(boxes!, position), geometry.box(row, decoding));
  }
}

function checkOutputs(trial: Trial, outputs: Outputs, count: number, mapping: Mapping): void {
  const scores = trial.output(outputs.scores);
  const classIds = trial.output(outputs.classIds);
  const boxes = trial.output(outputs.boxes);
  expectDims(scores, [count]);
  expectDims(classIds, [count]);
  expectDims(boxes, [count, 4]);
  for (let rank = 0; rank < Math.min(count, 1000); rank++) {
    const position = trial.keptAt(rank);
    expectClose(scores.at(rank), trial.nmsInput(1).at(position));
    expectClose(classIds.at(rank), trial.nmsInput(5).at(position));
    expectBox(boxAt(boxes, rank), applyMapping(boxAt(trial.nmsInput(0), position), mapping));
  }
}

function readScaleBack(trial: Trial, outputs: Outputs, measured: Measured | undefined): ScaleBack {
  if (measured) return measured;
  const onCanvas = boxAt(trial.nmsInput(0), trial.keptAt(0));
  const mapping = mappingBetween(onCanvas, boxAt(trial.output(outputs.boxes), 0));
  return mapping.every((value, i) => Math.abs(value - UNCHANGED[i]!) < 1e-9)
    ? { kind: 'none' }
    : { kind: 'fixed', mapping };
}

function findSite(root: Scope, scope: Scope, nms: Node): Site {
  const threshold = findThreshold(scope, nms);
  expect(threshold && !nms.inputs[4] && !attribute(nms, 'center_point_box', 'int'));
  const heads = findHeads(root, threshold.greater.inputs[0]);
  const types = new Set(heads.map(({ output }) => root.type(output)));
  expect(heads.length <= MAX_LEVELS);
  expect(types.size === 1 && isHalfOrSingle([...types][0]));
  return { root, scope, nms, threshold, heads };
}

function match(site: Site, fit: Measured['kind']): Tail {
  const { root, scope, nms, heads } = site;
  const iouThreshold = scope.scalar(nms.inputs[3]);
  const nmsCap = scope.scalar(nms.inputs[2]);
  expect(iouThreshold !== undefined && nmsCap !== undefined);
  const names = root.graph.outputs
    .map(({ name }) => name)
    .filter((name) => [...root.upstream([name], isConvOrShape)].some((n) => contains(n, nms)));
  const nodes = [...root.upstream(names, isConvOrShape)].filter((n) => !isStandard(n, 'Conv'));
  const measured = findMeasured(site, nodes, fit);
  expect(measured ?? fit === 'centred');

  const batches = batchSizes(root);
  expect(batches.every((batch) => batch >= 1 && batch <= 1024));
  const options = (round: number): TrialOptions => {
    const batch = batches[round % batches.length]!;
    const { picture, canvas } = SIZES[round]!;
    const shapes = new Map<string, number[]>();
    if (measured) {
      shapes.set(measured.picture, [3, ...picture]);
      shapes.set(measured.canvas, [...(fit === 'centred' ? [batch] : []), 3, ...canvas]);
    }
    const grid = { height: 2 + 3 * round, width: 9 - 2 * round };
    return { batch, grid, logits: noise, passed: MANY, kept: MANY, measured: shapes };
  };

  const first = new Trial(site, options(0));
  const zeros = new Trial(site, { ...options(0), logits: () => 0 });
  const decoding = readDecoding(zeros, first, batches[0]!);
  const outputs = readOutputs(root, first, names);
  const cap = first.output(outputs.scores).dims[0]!;
  expect(cap > 0);
  const scaleBack = readScaleBack(first, outputs, measured);

  const sizeIsOpen = batches.length > 1 || heads.some(({ fixedGrid }) => !fixedGrid);
  SIZES.forEach((sizes, round) => {
    const trial = new Trial(site, options(round));
    const fixedMapping = scaleBack.kind === 'fixed' ? scaleBack.mapping : UNCHANGED;
    const mapping = measured ? measuredMapping(measured, sizes) : fixedMapping;
    if (round === 0 || sizeIsOpen) checkCandidates(trial, decoding);
    checkOutputs(trial, outputs, cap, mapping);
    checkOutputs(new Trial(site, { ...options(round), passed: 1, kept: 1 }), outputs, 1, mapping);
  });
  const empty = new Trial(site, { ...options(0), passed: 0, kept: 0 });
  expect(names.every((name) => elementCount(empty.output(name).dims) === 0));

  return {
    heads: heads.map(({ output }) => output),
    decoding,
    scoreThreshold: site.threshold.value,
    iouThreshold,
    maxDetections: Math.min(cap === MANY ? Number.MAX_SAFE_INTEGER : cap, nmsCap),
    scaleBack,
    outputs,
    nodes,
  };
}

/** `nms` is a halfbox NonMaxSuppression in `scope`. Returns nothing unless the match is exact. */
export function matchTail(root: Scope, scope: Scope, nms: Node): Tail | undefined {
  const site = attempt(() => findSite(root, scope, nms));
  return site && (attempt(() => match(site, 'centred')) ?? attempt(() => match(site, 'stretched')));
}
