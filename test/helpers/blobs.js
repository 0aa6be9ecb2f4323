// A detector whose answer follows from the image: the box around all bright pixels.
const { Sketch } = require('./graph');

const SIDE = 64;
const BLOB_OPTIONS = {
  family: { input: { padding: 0 }, head: { layout: 'rows', boxFormat: 'corners' } },
  threads: 1,
};

/** Its score is the brightest level. `finish` may spoil the head, which is [batch, 1, 5]. */
function blobModel({ batch = 1, finish = (_, head) => head } = {}) {
  const g = new Sketch();
  const image = g.input('image', 'float32', [
    batch === 'dynamic' ? undefined : batch,
    3,
    SIDE,
    SIDE,
  ]);
  const largest = (values) =>
    g.op('Reshape', [g.op('ReduceMax', [values], { axes: [1, 2, 3] }), g.int64([-1, 1, 1])]);
  const bright = g.cast(g.op('Greater', [image, g.constant('float32', 0.2)]), 'float32');
  const edge = (dims, isStart) => {
    const ramp = Array.from({ length: SIDE }, (_, i) => (isStart ? SIDE - i : i + 1));
    const furthest = largest(g.op('Mul', [bright, g.constant('float32', ramp, dims)]));
    return isStart ? g.op('Sub', [g.constant('float32', SIDE), furthest]) : furthest;
  };
  const edges = [true, false].flatMap((isStart) => [
    edge([SIDE], isStart),
    edge([SIDE, 1], isStart),
  ]);
  const head = finish(g, g.op('Concat', [...edges, largest(image)], { axis: 2 }));
  return g.output('head', 'float32', head, [batch === 'dynamic' ? undefined : batch, 1, 5]).bytes();
}

/** A black image with rectangles of [x1, y1, x2, y2, level]. */
function withBlobs(width, height, ...blobs) {
  const data = new Uint8Array(width * height);
  for (const [x1, y1, x2, y2, level = 255] of blobs) {
    for (let y = y1; y < y2; y++) data.fill(level, y * width + x1, y * width + x2);
  }
  return { data, width, height };
}

module.exports = { BLOB_OPTIONS, blobModel, withBlobs };
