// Reads what a tensor of proposals holds: which way round it is, its boxes, and its scores.
import type { Size } from '../../base/types';
import type { Extras } from '../../onnx/detect-node';
import { attempt, expect } from '../symbolic/lazy-tensor';
import { type BoxReading, ignoresGrid, readBoxes, type Sample, strideOf } from './decoded-boxes';
import { type Element, endsIn, isScore, NEUTRAL, SLACK, spreadOver } from './decoded-values';
import type { HeadMap, HeadProbe, Logit } from './head-probe';

const SAMPLED_ROWS = 13;
const SAMPLED_SCORES = 8;

export interface DecodedHead extends BoxReading {
  kind: 'read';
  layout: 'rows' | 'columns';
  /** How many numbers a proposal has ahead of any extras. */
  values: number;
  extras: Extras | undefined;
  /** What the number after the box is. `'mixed'` scores are of no one layer, or out of order. */
  firstScore: 'class' | 'objectness' | 'ones' | 'mixed';
  proposalsPerCell: number;
  /** The channels of the layer that gives the boxes. */
  boxChannels: number | undefined;
  /** For `'cells'`, in the order of the rows. */
  strides: number[] | undefined;
}

/** A `'gridless'` head has sound scores, and boxes that its layers would have to place unaided. */
export type HeadReading =
  DecodedHead | { kind: 'refused'; reason: string } | { kind: 'gridless' | 'unreadable' };

const refused = (reason: string): HeadReading => ({ kind: 'refused', reason });

function kindOfFirst(scores: Logit[][], boxMap: HeadMap | undefined): DecodedHead['firstScore'] {
  if (scores.some((reads, i) => reads.length !== 1 && (i > 0 || reads.length > 0))) return 'mixed';
  const [first, ...rest] = scores.map(([logit]) => logit);
  if (rest.some((logit) => logit!.map !== rest[0]!.map)) return 'mixed';
  if (!first) return 'ones';
  if (rest[0] && first.map !== rest[0].map)
    return first.map.channels <= rest[0].map.channels ? 'objectness' : 'mixed';
  if (first.map !== boxMap) return 'class';
  return rest[0] && rest.every((logit) => logit!.channel > first.channel) ? 'objectness' : 'mixed';
}

/** The levels in the order of the rows, if each is whole and row by row, as `'cells'` needs. */
function levelsInOrder(rows: number, cellOf: (row: number) => Logit): Size[] | undefined {
  const grids: Size[] = [];
  for (let row = 0; row < rows;) {
    const { grid } = cellOf(row).map;
    const cells = grid.width * grid.height;
    const isInPlace = (i: number): boolean => {
      const { x, y } = cellOf(row + i);
      return y * grid.width + x === i;
    };
    if (grids.push(grid) > 8 || row + cells > rows || !spreadOver(cells, 1).every(isInPlace))
      return undefined;
    row += cells;
  }
  return grids;
}

function readAs(
  probe: HeadProbe,
  layout: DecodedHead['layout'],
  size: Size,
  exported: Size,
  extras: Extras | undefined,
): HeadReading {
  const [rows = 0, all = 0] = layout === 'rows' ? probe.dims.slice(1) : probe.dims.toReversed();
  const values = all - (extras?.count ?? 0);
  if (values < 5 || rows < 1) return refused('It has too few values for a box and a score.');
  const at = (row: number, value: number, logit: number): Element =>
    probe.at(layout === 'rows' ? row * all + value : value * rows + row, logit);

  const scores: Logit[][] = [];
  for (const score of spreadOver(values - 4, SAMPLED_SCORES)) {
    const scoreAt = (logit: number): Element => at(0, 4 + score, logit);
    const { value, reads } = scoreAt(NEUTRAL);
    const isOnes = score === 0 && values > 5 && reads.length === 0;
    if (!(isOnes ? Math.abs(value - 1) < SLACK : isScore(scoreAt)))
      return refused('The values after each box are not scores from 0 to 1.');
    scores.push(reads);
  }
  const cellOf = (row: number): Logit => {
    const [cell] = at(row, values - 1, NEUTRAL).reads;
    expect(cell);
    return cell;
  };
  const edgesOf = (row: number): Element[] => [0, 1, 2, 3].map((edge) => at(row, edge, NEUTRAL));
  const edges = edgesOf(0);
  const boxMap = edges[0]!.reads[0]?.map;
  const areas = new Set(probe.maps.map(({ grid }) => grid.width * grid.height));
  const common = {
    kind: 'read',
    layout,
    values,
    extras,
    firstScore: kindOfFirst(scores, boxMap),
    proposalsPerCell: rows / [...areas].reduce((a, b) => a + b),
    boxChannels: boxMap?.channels,
  } as const;

  if (
    !extras &&
    edges.every(({ value, reads }, i) => value === NEUTRAL && reads[0]?.channel === i)
  ) {
    const grids = levelsInOrder(rows, cellOf);
    const strides = grids?.map(({ width }) => strideOf(size.width, width));
    if (strides) return { ...common, boxFormat: 'cells', units: 'pixels', strides };
    return refused('Its boxes are not decoded.');
  }
  const samples = spreadOver(rows, SAMPLED_ROWS).map((row): Sample => ({
    cell: cellOf(row),
    box: edgesOf(row).map(({ value }) => value),
  }));
  const boxes = readBoxes(samples, size, exported);
  if (extras && !(boxes && endsIn({ at, rows, firstExtra: values, boxes, size }, extras)))
    return refused(`Its proposals are not boxes and scores, followed by ${extras.kind}.`);
  if (boxes) return { ...common, ...boxes, strides: undefined };
  if (!ignoresGrid(samples))
    return refused('Its boxes are not centres or corners, in pixels or from 0 to 1.');
  const isRegressed = (boxMap?.channels ?? 4) === 4 && common.firstScore === 'class';
  return isRegressed ? { kind: 'gridless' } : refused('Its boxes are not decoded.');
}

export function readDecodedHead(
  probe: HeadProbe,
  size: Size,
  exported: Size,
  extras?: Extras,
): HeadReading {
  const layouts = ['rows', 'columns'] as const;
  const likelyFirst = probe.dims[1]! > probe.dims[2]! ? layouts : layouts.toReversed();
  let first: HeadReading | undefined;
  for (const layout of likelyFirst) {
    const reading = attempt(() => readAs(probe, layout, size, exported, extras)) ?? {
      kind: 'unreadable',
    };
    if (reading.kind === 'read' || reading.kind === 'gridless') return reading;
    first ??= reading;
  }
  return first!;
}
