// Decides whether the nodes around an NMS compute exactly what halfbox.Detect does.
//
// Exporters spell the same postprocessing in many ways, and simplifiers fold parts of it, so this does not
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
import { type Site, TestRun, type TestRunOptions } from './evaluation';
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

export interface Postprocessing {
  heads: string[];
  decoding: Decoding;
  scoreThreshold: number;
  iouThreshold: number;
  maxDetections: number;
  scaleBack: ScaleBack;
  outputs: Outputs;
  nodes: Node[];
}

/** More than any graph's own limit, which then shows as the length of its outputs. */
const MANY = 2 ** 30;
const MAX_LEVELS = 16;

/** Shrinking and enlarging, upright and sideways, and far enough out to expose any limit. */
// prettier-ignore
const SIZES: Sizes[] = [
  { image: [1080, 810], networkInput: [640, 512] },
  { image: [37, 101], networkInput: [256, 640] },
  { image: [1, 2], networkInput: [4096, 4096] },
  { image: [90001, 70001], networkInput: [96, 32] },
];

function boxAt(boxes: { at(index: number): number }, position: number): number[] {
  return [0, 1, 2, 3].map((edge) => boxes.at(position * 4 + edge));
}

function readDecoding(zeros: TestRun, noisy: TestRun, batch: number): Decoding {
  const { planes, rows } = zeros.geometry;
  const batchIndex = Array.from({ length: batch }).findIndex(
    (_, i) => Math.abs(noisy.scores.at(0) - noisy.geometry.score(0, 0, i)) < 1e-12,
  );
  expect(batchIndex >= 0);
  return { ...readAnchors(planes, (row) => boxAt(zeros.nmsInput(0), rows - 1 - row)), batchIndex };
}

function readOutputs(root: Scope, testRun: TestRun, names: string[]): Outputs {
  const classIds = names.find((name) => root.type(name) === DataType.int64);
  const [scores, boxes] = [1, 2].map((rank) =>
    names.find((n) => isHalfOrSingle(root.type(n)) && testRun.output(n).dims.length === rank),
  );
  expect(names.length === 3 && classIds && scores && boxes);
  return { classIds, scores, boxes };
}

function checkCandidates(testRun: TestRun, decoding: Decoding): void {
  const [boxes, scores, classIds] = [0, 1, 5].map((position) => testRun.nmsInput(position));
  expectDims(boxes!, [1, MANY, 4]);
  expectDims(scores!, [1, 1, MANY]);
  expectDims(classIds!, [MANY]);
  const { geometry } = testRun;
  for (let position = 0; position < testRun.distinctCandidates; position++) {
    const [row, classId] = testRun.candidate(position);
    const score = geometry.score(row, classId, decoding.batchIndex);
    expectClose(
      testRun.audit.score(() => testRun.scores.at(row * geometry.classes + classId)),
      score,
    );
    expectClose(
      testRun.audit.score(() => scores!.at(position)),
      score,
    );
    expectClose(classIds!.at(position), classId);
    expectBox(boxAt(boxes!, position), geometry.box(row, decoding));
  }
}

function checkOutputs(testRun: TestRun, outputs: Outputs, count: number, mapping: Mapping): void {
  const scores = testRun.output(outputs.scores);
  const classIds = testRun.output(outputs.classIds);
  const boxes = testRun.output(outputs.boxes);
  expectDims(scores, [count]);
  expectDims(classIds, [count]);
  expectDims(boxes, [count, 4]);
  for (let rank = 0; rank < Math.min(count, 1000); rank++) {
    const position = testRun.keptAt(rank);
    expectClose(
      testRun.audit.score(() => scores.at(rank)),
      testRun.nmsInput(1).at(position),
    );
    expectClose(classIds.at(rank), testRun.nmsInput(5).at(position));
    expectBox(boxAt(boxes, rank), applyMapping(boxAt(testRun.nmsInput(0), position), mapping));
  }
}

function readScaleBack(
  testRun: TestRun,
  outputs: Outputs,
  measured: Measured | undefined,
): ScaleBack {
  if (measured) return measured;
  const onInput = boxAt(testRun.nmsInput(0), testRun.keptAt(0));
  const mapping = mappingBetween(onInput, boxAt(testRun.output(outputs.boxes), 0));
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

function match(site: Site, fit: Measured['kind']): Postprocessing {
  const { root, scope, nms, heads } = site;
  const iouThreshold = scope.scalar(nms.inputs[3]);
  const nmsLimit = scope.scalar(nms.inputs[2]);
  expect(iouThreshold !== undefined && nmsLimit !== undefined);
  const names = root.graph.outputs
    .map(({ name }) => name)
    .filter((name) => [...root.upstream([name], isConvOrShape)].some((n) => contains(n, nms)));
  const nodes = [...root.upstream(names, isConvOrShape)].filter((n) => !isStandard(n, 'Conv'));
  const measured = findMeasured(site, nodes, fit);
  expect(measured ?? fit === 'centred');

  const batches = batchSizes(root);
  expect(batches.every((batch) => batch >= 1 && batch <= 1024));
  const options = (round: number): TestRunOptions => {
    const batch = batches[round % batches.length]!;
    const { image, networkInput } = SIZES[round]!;
    const shapes = new Map<string, number[]>();
    if (measured) {
      shapes.set(measured.image, [3, ...image]);
      shapes.set(measured.networkInput, [
        ...(fit === 'centred' ? [batch] : []),
        3,
        ...networkInput,
      ]);
    }
    const grid = { height: 2 + 3 * round, width: 9 - 2 * round };
    return { batch, grid, logits: noise, passed: MANY, kept: MANY, measured: shapes };
  };

  const first = new TestRun(site, options(0));
  const zeros = new TestRun(site, { ...options(0), logits: () => 0 });
  const decoding = readDecoding(zeros, first, batches[0]!);
  const outputs = readOutputs(root, first, names);
  const limit = first.output(outputs.scores).dims[0]!;
  expect(limit > 0);
  const scaleBack = readScaleBack(first, outputs, measured);

  const sizeIsDynamic = batches.length > 1 || heads.some(({ fixedGrid }) => !fixedGrid);
  SIZES.forEach((sizes, round) => {
    const testRun = new TestRun(site, options(round));
    const fixedMapping = scaleBack.kind === 'fixed' ? scaleBack.mapping : UNCHANGED;
    const mapping = measured ? measuredMapping(measured, sizes) : fixedMapping;
    if (round === 0 || sizeIsDynamic) checkCandidates(testRun, decoding);
    checkOutputs(testRun, outputs, limit, mapping);
    if (round === 0 || sizeIsDynamic) testRun.audit.expectEveryPartRead();
    checkOutputs(new TestRun(site, { ...options(round), passed: 1, kept: 1 }), outputs, 1, mapping);
  });
  const empty = new TestRun(site, { ...options(0), passed: 0, kept: 0 });
  expect(names.every((name) => elementCount(empty.output(name).dims) === 0));

  return {
    heads: heads.map(({ output }) => output),
    decoding,
    scoreThreshold: site.threshold.value,
    iouThreshold,
    maxDetections: Math.min(limit === MANY ? Number.MAX_SAFE_INTEGER : limit, nmsLimit),
    scaleBack,
    outputs,
    nodes,
  };
}

/** `nms` is a halfbox NonMaxSuppression in `scope`. Returns nothing unless the match is exact. */
export function matchPostprocessing(
  root: Scope,
  scope: Scope,
  nms: Node,
): Postprocessing | undefined {
  const site = attempt(() => findSite(root, scope, nms));
  return site && (attempt(() => match(site, 'centred')) ?? attempt(() => match(site, 'stretched')));
}
