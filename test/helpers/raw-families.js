// Each raw family's export, in the forms that it is published in, and its authors' formulas.
const { LevelsSketch, SIZE } = require('./raw-levels');

const sigmoid = (x) => 1 / (1 + Math.exp(-x));
const sum = (values) => values.reduce((a, b) => a + b, 0);
const softmax = (logits) => logits.map((x) => Math.exp(x) / sum(logits.map(Math.exp)));
const centred = (x, y, w, h) => [x - w / 2, y - h / 2, x + w / 2, y + h / 2];
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const runs = (values, length) =>
  times(values.length / length, (i) => values.slice(i * length, (i + 1) * length));
const allCells = (g, anchors = () => 1) =>
  sum(g.levels.map((level) => level.cells * anchors(level)));

function around({ x, y, stride }, offset, values) {
  const expectation = (bins) =>
    bins.length > 1 ? sum(softmax(bins).map((p, i) => p * i)) : bins[0];
  const [left, top, right, bottom] = runs(values, values.length / 4).map(expectation);
  return [x - left, y - top, x + right, y + bottom].map((edge) => (edge + offset) * stride);
}

function anchored({ x, y, stride }, logits, [width, height]) {
  const [tx, ty, tw, th] = logits.map((logit) => 2 * sigmoid(logit));
  return centred(
    (tx - 0.5 + x) * stride,
    (ty - 0.5 + y) * stride,
    tw ** 2 * width,
    th ** 2 * height,
  );
}

const byAnchor = (g, level, values, biasAt) =>
  g.turn(
    g.reshape(g.conv(level, 3 * values, biasAt), 0, 3, values, level.rows, level.columns),
    0,
    1,
    3,
    4,
    2,
  );

const V5_ANCHORS = [10, 13, 16, 30, 33, 23, 30, 61, 62, 45, 59, 119, 116, 90, 156, 198, 373, 326];
const FACE_ANCHORS = [4, 5, 8, 10, 13, 16, 23, 29, 43, 55, 73, 105, 146, 217, 231, 300, 335, 433];
const FASTEST_ANCHORS = [
  12.64, 19.39, 37.88, 51.48, 55.71, 138.31, 126.91, 78.23, 131.57, 214.55, 279.92, 258.87,
];
const anchorOf = (all, { level }, anchor) => runs(all, 2)[3 * level + anchor];

const yolov5 = {
  family: 'yolov5-levels',
  strides: [8, 16, 32],
  decode: (cell) =>
    runs(cell.convs[0], 8).map((v, a) => ({
      box: anchored(cell, v.slice(0, 4), anchorOf(V5_ANCHORS, cell, a)),
      scores: v.slice(5).map((logit) => sigmoid(logit) * sigmoid(v[4])),
    })),
};

const yolov8 = {
  family: 'yolov8-levels',
  strides: [8, 16, 32],
  decode: (cell) => [{ box: around(cell, 0.5, cell.convs[0]), scores: cell.convs[1].map(sigmoid) }],
};
const joinedV8 = (g, level) => g.join([g.conv(level, 64), g.conv(level, 3)], 1);

const distributions = (offset) => (cell) => [
  {
    box: around(cell, offset, cell.convs[0].slice(3)),
    scores: cell.convs[0].slice(0, 3).map(sigmoid),
  },
];

function splitLevel(g, level) {
  const [scores, bins] = g.multi('Split', [g.conv(level, 35), g.int64([3, 32])], 2, { axis: 1 });
  return [g.op('Sigmoid', [scores]), bins];
}

function joinedRows(g, anchors, values, finish = (rows) => rows) {
  const levels = g.levels.map((level) => g.rows(g.conv(level, anchors(level) * values), values));
  g.give(finish(g.join(levels, 1)), allCells(g, anchors), values);
}

const priors = (sides, scoresOf) => (cell) =>
  sides[cell.level].map((side, a) => {
    const [cx, cy] = [cell.x, cell.y].map((place) => (place + 0.5) * cell.stride);
    const at = ([dx, dy]) => [cx + 0.1 * dx * side, cy + 0.1 * dy * side];
    const v = runs(cell.convs[0], 4)[a];
    return {
      box: centred(...at(v), side * Math.exp(0.2 * v[2]), side * Math.exp(0.2 * v[3])),
      scores: scoresOf(softmax(runs(cell.convs[1], 2)[a])[1]),
      keypoints: cell.convs[2] && runs(runs(cell.convs[2], 10)[a], 2).map(at),
    };
  });

// prettier-ignore
const ULTRAFACE_SIDES = [[10, 16, 24], [32, 48], [64, 96], [128, 192, 256]];

const scrfd = {
  family: 'scrfd',
  strides: [8, 16, 32],
  decode: (cell) =>
    times(2, (a) => ({
      box: around(cell, 0, runs(cell.convs[1], 4)[a]),
      scores: [sigmoid(cell.convs[0][a])],
      keypoints: runs(runs(cell.convs[2], 10)[a], 2).map(([dx, dy]) => [
        (cell.x + dx) * cell.stride,
        (cell.y + dy) * cell.stride,
      ]),
    })),
};

function scrfdOutputs(g, give) {
  for (const values of [1, 4, 10]) {
    for (const level of g.levels) {
      const conv = g.conv(level, 2 * values);
      give(values === 1 ? g.op('Sigmoid', [conv]) : conv, 2 * level.cells, values);
    }
  }
}

const eachLevel = (build) => (g) => g.levels.forEach((level) => build(g, level));

const EXPORTS = {
  "YOLOv5's levels, anchor by anchor": {
    ...yolov5,
    build: eachLevel((g, l) => g.give(byAnchor(g, l, 8), 3, l.rows, l.columns, 8)),
  },
  "YOLOv5's levels, channels first and activated": {
    ...yolov5,
    build: eachLevel((g, l) => g.give(g.op('Sigmoid', [g.conv(l, 24)]), 24, l.rows, l.columns)),
  },
  "YOLOv5's levels, channels last": {
    ...yolov5,
    build: eachLevel((g, l) => g.give(g.turn(g.conv(l, 24), 0, 2, 3, 1), l.rows, l.columns, 24)),
  },
  YOLO5Face: {
    family: 'yolov5-face',
    strides: [8, 16, 32],
    build: eachLevel((g, l) =>
      g.give(
        byAnchor(g, l, 16, (c) => (c % 16 === 15 ? 4.1 : 0)),
        3,
        l.rows,
        l.columns,
        16,
      ),
    ),
    decode: (cell) =>
      runs(cell.convs[0], 16).map((v, a) => {
        const [width, height] = anchorOf(FACE_ANCHORS, cell, a);
        return {
          box: anchored(cell, v.slice(0, 4), [width, height]),
          scores: [sigmoid(v[4]) * sigmoid(v[15])],
          keypoints: runs(v.slice(5, 15), 2).map(([dx, dy]) => [
            dx * width + cell.x * cell.stride,
            dy * height + cell.y * cell.stride,
          ]),
        };
      }),
  },
  "YOLOv8's levels, channels last": {
    ...yolov8,
    build: eachLevel((g, l) => g.give(g.turn(joinedV8(g, l), 0, 2, 3, 1), l.rows, l.columns, 67)),
  },
  "YOLOv8's levels, joined along the cells": {
    ...yolov8,
    build: (g) =>
      g.give(
        g.join(
          g.levels.map((l) => g.reshape(joinedV8(g, l), 0, 67, -1)),
          2,
        ),
        67,
        allCells(g),
      ),
  },
  "YOLOv8's levels, as Rockchip exports them": {
    ...yolov8,
    build: eachLevel((g, l) => {
      g.give(g.conv(l, 64), 64, l.rows, l.columns);
      const scores = g.op('Sigmoid', [g.conv(l, 3)]);
      const total = g.op('Clip', [g.op('ReduceSum', [scores, g.int64([1])])]);
      g.give(scores, 3, l.rows, l.columns);
      g.give(total, 1, l.rows, l.columns);
    }),
  },
  'YOLOv8-face': {
    family: 'yolov8-face',
    strides: [8, 16, 32],
    build: eachLevel((g, l) =>
      g.give(
        g.join(
          [64, 1, 15].map((channels) => g.conv(l, channels)),
          1,
        ),
        80,
        l.rows,
        l.columns,
      ),
    ),
    decode: (cell) => [
      {
        ...yolov8.decode(cell)[0],
        keypoints: runs(cell.convs[2], 3).map(([dx, dy, seen]) => [
          (2 * dx + cell.x) * cell.stride,
          (2 * dy + cell.y) * cell.stride,
          sigmoid(seen),
        ]),
      },
    ],
  },
  "YOLOX's levels": {
    family: 'yolox-levels',
    strides: [8, 16, 32],
    build: eachLevel((g, l) => {
      const parts = [g.conv(l, 4), ...[1, 3].map((count) => g.op('Sigmoid', [g.conv(l, count)]))];
      g.give(g.join(parts, 1), 8, l.rows, l.columns);
    }),
    decode: ({ x, y, stride, convs: [v, [objectness], classes] }) => [
      {
        box: centred(
          ...[v[0] + x, v[1] + y, Math.exp(v[2]), Math.exp(v[3])].map((n) => n * stride),
        ),
        scores: classes.map((logit) => sigmoid(logit) * sigmoid(objectness)),
      },
    ],
  },
  NanoDet: {
    family: 'nanodet',
    strides: [8, 16, 32],
    build: eachLevel((g, l) =>
      splitLevel(g, l).forEach((part, i) =>
        g.give(g.turn(g.reshape(part, 0, 0, -1), 0, 2, 1), l.cells, [3, 32][i]),
      ),
    ),
    decode: distributions(0.5),
  },
  'NanoDet-Plus': {
    family: 'nanodet-plus',
    strides: [8, 16, 32, 64],
    build(g) {
      const levels = g.levels.map((l) => g.reshape(g.join(splitLevel(g, l), 1), 0, 35, -1));
      g.give(g.turn(g.join(levels, 2), 0, 2, 1), allCells(g), 35);
    },
    decode: distributions(0),
  },
  FastestDet: {
    family: 'fastestdet',
    strides: [16],
    build: eachLevel((g, l) => {
      const parts = [
        g.op('Sigmoid', [g.conv(l, 1)]),
        g.conv(l, 4),
        g.op('Softmax', [g.conv(l, 3)], { axis: 1 }),
      ];
      g.give(g.join(parts, 1), 8, l.rows, l.columns);
    }),
    decode: ({ x, y, stride, convs: [[objectness], v, classes] }) => [
      {
        box: centred(
          (x + Math.tanh(v[0])) * stride,
          (y + Math.tanh(v[1])) * stride,
          sigmoid(v[2]) * SIZE.width,
          sigmoid(v[3]) * SIZE.height,
        ),
        scores: softmax(classes).map((p) => sigmoid(objectness) ** 0.6 * p ** 0.4),
      },
    ],
  },
  'Yolo-FastestV2': {
    family: 'yolo-fastest-v2',
    strides: [16, 32],
    build: eachLevel((g, l) => {
      const parts = [12, 3, 3].map((count, i) =>
        g.op(i < 2 ? 'Sigmoid' : 'Softmax', [g.turn(g.conv(l, count), 0, 2, 3, 1)]),
      );
      g.give(g.join(parts, 3), l.rows, l.columns, 18);
    }),
    decode: (cell) =>
      runs(cell.convs[0], 4).map((v, a) => ({
        box: anchored(cell, v, anchorOf(FASTEST_ANCHORS, cell, a)),
        scores: softmax(cell.convs[2]).map((p) => p * sigmoid(cell.convs[1][a])),
      })),
  },
  SCRFD: {
    ...scrfd,
    build: (g) =>
      scrfdOutputs(g, (conv, count, values) => g.give(g.rows(conv, values), count, values)),
  },
  'SCRFD with a dynamic size and no batch axis, as InsightFace exports it': {
    ...scrfd,
    options: { dynamic: true },
    build: (g) =>
      scrfdOutputs(g, (conv, _, values) =>
        g.give(g.reshape(g.turn(conv, 2, 3, 0, 1), -1, values), values),
      ),
  },
  'RetinaFace without its softmax': {
    family: 'retinaface',
    strides: [8, 16, 32],
    build: (g) => [4, 2, 10].forEach((values) => joinedRows(g, () => 2, values)),
    decode: priors(runs([16, 32, 64, 128, 256, 512], 2), (face) => [face]),
  },
  'UltraFace without its postprocessing': {
    family: 'ultraface-levels',
    strides: [8, 16, 32, 64],
    build(g) {
      const anchors = ({ index }) => ULTRAFACE_SIDES[index].length;
      joinedRows(g, anchors, 4);
      joinedRows(g, anchors, 2, (rows) => g.op('Softmax', [rows]));
    },
    head: { maxCandidates: 10_000 },
    decode: priors(ULTRAFACE_SIDES, (face) => [0, face]),
  },
  BlazeFace: {
    family: 'blazeface',
    strides: [8, 16],
    build: (g) => [16, 1].forEach((values) => joinedRows(g, ({ index }) => [2, 6][index], values)),
    decode: ({ x, y, stride, convs: [rows, logits] }) =>
      runs(rows, 16).map((v, a) => {
        const at = ([dx, dy]) => [(x + 0.5) * stride + dx, (y + 0.5) * stride + dy];
        return {
          box: centred(...at(v), v[2], v[3]),
          scores: [sigmoid(logits[a])],
          keypoints: runs(v.slice(4), 2).map(at),
        };
      }),
  },
};

function sketchOf({ strides, options, build }, more) {
  const g = new LevelsSketch(strides, { ...options, ...more });
  build(g);
  return g;
}

module.exports = { EXPORTS, byAnchor, centred, eachLevel, runs, sigmoid, sketchOf };
