// TensorRT's NMS plugins as plain loops, and models that end in them.
const { float, ints } = require('../../dist/onnx/build');

const sorted = ([a, b, c, d]) => [Math.min(a, c), Math.min(b, d), Math.max(a, c), Math.max(b, d)];

function overlap(a, b, edge) {
  const side = (low, high) => (high < low ? 0 : high - low + edge);
  const area = (box) => side(box[0], box[2]) * side(box[1], box[3]);
  const shared = area(a.map((_, i) => (i < 2 ? Math.max : Math.min)(a[i], b[i])));
  return shared > 0 ? shared / (area(a) + area(b) - shared) : 0;
}

function decode(box, anchor, centres) {
  if (!centres) return anchor ? sorted(box).map((edge, i) => edge + sorted(anchor)[i]) : box;
  const decoded = (value, i) =>
    i < 2 ? value * anchor[i + 2] + anchor[i] : Math.exp(value) * anchor[i];
  const [x, y, width, height] = anchor ? box.map(decoded) : box;
  return [x - width / 2, y - height / 2, x + width / 2, y + height / 2];
}

/** One image's detections. `boxOf` takes a proposal and a class, and `scores` has a row for each proposal. */
function selectLikePlugin(boxOf, scores, rules) {
  const { score, iou, limit, topK = Infinity, reaches, edge = 0, sorts = true } = rules;
  const passes = (value, threshold) => (reaches ? value >= threshold : value > threshold);
  const shape = ({ box }) => (sorts ? sorted(box) : box);
  const seen = [];
  const kept = [];
  const candidates = scores
    .flatMap((row, proposal) => row.map((value, classId) => ({ value, proposal, classId })))
    .filter(({ value, classId }) => passes(value, score) && classId !== rules.background)
    .sort((a, b) => b.value - a.value);
  for (const each of candidates) {
    seen[each.classId] = (seen[each.classId] ?? 0) + 1;
    each.box = boxOf(each.proposal, each.classId);
    const suppresses = (other) =>
      (rules.agnostic || other.classId === each.classId) &&
      passes(overlap(shape(each), shape(other), edge), iou);
    if (seen[each.classId] <= topK && !kept.some(suppresses)) kept.push(each);
  }
  return kept.slice(0, limit);
}

/** As YOLOv7's exporter writes it. */
function endInEfficientNms(g, inputs, attributes = {}) {
  const outputs = g.multi('TRT.EfficientNMS_TRT', inputs, 4, {
    background_class: ints([-1]),
    box_coding: ints([0]),
    iou_threshold: float(0.5),
    score_threshold: float(0.25),
    max_output_boxes: 10,
    plugin_version: '1',
    ...attributes,
  });
  const types = ['int32', 'float32', 'float32', 'int32'];
  outputs.forEach((value, i) =>
    g.output(['count', 'corners', 'best', 'classes'][i], types[i], value),
  );
  return g;
}

module.exports = { decode, endInEfficientNms, selectLikePlugin };
