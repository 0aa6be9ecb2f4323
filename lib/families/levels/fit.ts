// Checks a head of levels against the model's outputs, so that a wrong one fails at load.
import { describe, invalid } from '../../base/invalid';
import type { AxisOrder, LevelsHead, Size } from '../../base/types';
import { findRawLevels } from '../../graph/analysis/raw-outputs';
import { elementCount, type Value } from '../../onnx/ir';
import type { Head } from '../../tasks/head';
import { anchorCounts, outputsOf, PART_NAMES, type PartName, valueCount } from '../../tasks/levels';
import type { Evidence } from '../family';

type Model = Pick<Evidence, 'scope' | 'inputSize'>;

const SIZED_FORMATS: readonly LevelsHead['boxFormat'][] = ['anchors', 'log-anchors', 'priors'];

function expect(holds: unknown, field: string, expected: string, received: unknown): void {
  if (!holds) throw invalid(`family.head.${field}`, expected, received);
}

function checkFields(head: LevelsHead): void {
  const { strides, boxFormat, anchors, keypoints, scores, blend = 'none' } = head;
  for (const field of ['anchors', 'anchorsPerCell', 'cellOffset'] as const) {
    const given = head[field];
    const fits = typeof given !== 'object' || given.length === strides.length;
    expect(fits, field, `a list with an entry for each of the ${strides.length} strides`, given);
  }
  const needsSizes = SIZED_FORMATS.includes(boxFormat);
  expect(
    !anchors === !needsSizes,
    'anchors',
    `${needsSizes ? 'given' : 'left out'} for the boxFormat '${boxFormat}'`,
    anchors,
  );
  const onlyIf = (isUsed: boolean, field: keyof LevelsHead, reason: string): void =>
    expect(isUsed || head[field] === undefined, field, `left out, ${reason}`, head[field]);
  onlyIf(!anchors, 'anchorsPerCell', 'as anchors is given');
  onlyIf(boxFormat === 'distances', 'bins', "unless boxFormat is 'distances'");
  onlyIf(boxFormat === 'priors', 'variances', "unless boxFormat is 'priors'");
  onlyIf(blend === 'none', 'maxCandidates', 'as blend takes every candidate');
  const { activation } = head.boxes;
  expect(
    !activation || boxFormat.endsWith('anchors'),
    'boxes.activation',
    `left out for the boxFormat '${boxFormat}'`,
    activation,
  );
  expect(
    anchors || keypoints?.unit !== 'anchor',
    'keypoints.unit',
    "'pixel' or 'stride', as there are no anchors",
    'anchor',
  );
  const { names, count } = keypoints ?? {};
  expect(!names || names.length === count, 'keypoints.names', `${count} names`, names);
  const isInRuns = (scores.order ?? head.order) !== 'nchw' && scores.anchorStep === undefined;
  expect(
    scores.activation !== 'softmax' || isInRuns,
    'scores.activation',
    "'sigmoid', as a softmax needs each proposal's scores side by side",
    'softmax',
  );
}

function findOutputs({ scope }: Model, head: LevelsHead, name: PartName): Value[] {
  const { outputs } = scope.graph;
  const part = head[name]!;
  const found = outputsOf(head, part).map((wanted) => outputs.find((each) => each.name === wanted));
  const names = outputs.map((output) => describe(output.name)).join(', ');
  expect(
    found.length === head.strides.length && !found.includes(undefined),
    `${name}.output`,
    `one output, or one for each stride, among ${names}`,
    part.output ?? head.output,
  );
  return found as Value[];
}

interface Grid {
  rows: number;
  columns: number;
  anchors: number;
}

/** Each level's channels, if an output of that shape can hold the grids in that order. */
function channelsByShape(
  dims: number[],
  grids: Grid[],
  order: AxisOrder,
  byCell: boolean,
): number[] | undefined {
  const share = ({ anchors }: Grid): number => (byCell ? 1 : anchors);
  const total = grids.reduce((sum, grid) => sum + grid.rows * grid.columns * share(grid), 0);
  // Some exports leave the batch axis out of their rows.
  const axes = dims.length > 2 ? dims.slice(1) : dims;
  const width = elementCount(axes) / total;
  const [{ rows, columns, anchors }] = grids as [Grid];
  const hasGridAt = (axis: number): boolean =>
    axes.at(axis) === rows && axes.at(axis + 1) === columns;
  const fits = {
    nchw: axes.at(-1) === total || hasGridAt(-2),
    nhwc:
      axes.length <= 2
        ? [width, width * anchors].includes(axes.at(-1)!)
        : hasGridAt(0) || axes[0] === rows * columns,
    nahwc: axes.at(-1) === width && (axes.length <= 2 || axes[0] === anchors),
  }[order];
  return fits && Number.isInteger(width) ? grids.map((grid) => width * share(grid)) : undefined;
}

const gridAt = ({ width, height }: Size, stride: number, anchors: number): Grid => ({
  rows: Math.ceil(height / stride),
  columns: Math.ceil(width / stride),
  anchors,
});

/** The channels of the part's output at one level: by its shape, or else by its convolutions. */
function countChannels(
  model: Model,
  head: LevelsHead,
  name: PartName,
  outputs: Value[],
  level: number,
): number | undefined {
  const { name: output, dims = [] } = outputs[level]!;
  const { inputSize, scope } = model;
  const lengths = dims.map((length, axis) => length ?? (axis === 0 && dims.length > 2 ? 1 : NaN));
  if (!inputSize || dims.length === 0 || lengths.includes(NaN)) {
    const pieces = findRawLevels(scope)?.find(
      ({ stride }) => stride === head.strides[level],
    )?.pieces;
    const last = pieces?.findLast((piece) => piece.output === output);
    return last && last.start + last.channels;
  }
  const { order = head.order, anchorStep } = head[name]!;
  const sharing = [...outputs.keys()].filter((other) => outputs[other] === outputs[level]);
  const grids = sharing.map((i) => gridAt(inputSize, head.strides[i]!, anchorCounts(head)[i]!));
  const channels = channelsByShape(
    lengths,
    grids,
    order,
    order === 'nchw' || anchorStep !== undefined,
  );
  expect(
    channels,
    name,
    `in an output whose shape fits the strides, the anchors and the order '${order}', and ${describe(output)} is [${lengths.join(', ')}]`,
    head[name],
  );
  return channels![sharing.indexOf(level)];
}

/** How many values the part's outputs have for each proposal, if that shows. */
function countValues(model: Model, head: LevelsHead, name: PartName): number | undefined {
  const { anchorStep, order = head.order } = head[name]!;
  expect(
    order !== 'nahwc' || anchorStep === undefined,
    `${name}.anchorStep`,
    "left out for the order 'nahwc'",
    anchorStep,
  );
  const outputs = findOutputs(model, head, name);
  const counts = anchorCounts(head).flatMap((anchors, level) => {
    const channels = countChannels(model, head, name, outputs, level);
    if (channels === undefined) return [];
    return anchorStep === undefined ? channels / anchors : channels - anchorStep * (anchors - 1);
  });
  const [first] = counts;
  expect(
    counts.every((count) => count === first && Number.isInteger(count)),
    name,
    'in outputs with the same whole number of values for each anchor',
    counts,
  );
  return first;
}

/** The scores reach up to the next part in their output. */
function countClasses(head: LevelsHead, values: number | undefined): number | undefined {
  const { start = 0 } = head.scores;
  const [output] = outputsOf(head, head.scores);
  const later = PART_NAMES.flatMap((name) => {
    const part = head[name];
    return part?.start && part.start > start && outputsOf(head, part)[0] === output
      ? part.start
      : [];
  });
  const end = Math.min(values ?? Infinity, ...later);
  return end < Infinity ? end - start : undefined;
}

/** Throws INVALID_ARGUMENT where the head cannot be this model's. */
export function fitLevels(model: Model, given: LevelsHead): Head {
  const [only, ...more] = model.scope.graph.outputs;
  const head = { ...(more.length === 0 && { output: only?.name }), ...given };
  checkFields(head);
  const scoreValues = countValues(model, head, 'scores');
  const classes = head.classes ?? countClasses(head, scoreValues) ?? NaN;
  expect(
    classes > Number(!!head.background),
    'classes',
    "given, as the model's outputs show no class scores from scores.start on",
    head.classes,
  );
  const description = { ...head, classes };
  for (const name of PART_NAMES.filter((each) => head[each])) {
    const values = countValues(model, head, name) ?? Infinity;
    const count = valueCount(description, name);
    const { start = 0 } = head[name]!;
    expect(
      start + count <= values,
      `${name}.start`,
      `such that ${count} values from it lie among the ${values} of a proposal`,
      start,
    );
  }
  const { keypoints } = head;
  return {
    kind: 'levels',
    description,
    scoreValues: scoreValues ?? (head.scores.start ?? 0) + classes,
    classes: classes - Number(head.background === 'last'),
    ...(keypoints && { task: 'pose', keypoints }),
  };
}
