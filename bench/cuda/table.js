// The table that compare.js prints.
const { asText, headingOf, lineOf } = require('./markdown');

const OVER_NODE = 3;
const OVER_PYTHON = 1.5;
const YOLOV8N_MS = 1.5;
/** A model's size shows only in its file's name. */
const YOLOV8N = /^yolov8n([-_](dynamic|half|fp16))*\.onnx$/i;
const NO_PEER = 'cannot run it';

const TARGETS =
  'All are asked for fp16, and Arithmetic is what halfbox then used. Times are median milliseconds a frame, ' +
  'and a ratio is how many times as fast halfbox is. ' +
  `On an H100 at batch 1, the targets for yolort and YOLOv8n are ratios of ${OVER_NODE} and ${OVER_PYTHON}, ` +
  `and under ${YOLOV8N_MS} ms for YOLOv8n.`;

const COLUMNS = [
  'Model',
  'Batch',
  'Arithmetic',
  'halfbox',
  'Node',
  'Ratio to Node',
  'Python',
  'Ratio to Python',
  'H100 targets',
];
const HEADING = headingOf(COLUMNS);

/**
 * @typedef {object} Result
 * @property {string} name The model's file.
 * @property {number} frames
 * @property {number} batchSize
 * @property {string} arithmetic
 * @property {number[]} times Those of halfbox, Node and Python, as far as they ran.
 */

/** @type {(result: Result) => string} */
function verdictOf({ name, frames, times: [ours = NaN, node, python] }) {
  if (frames > 1 || !(/^yolort/i.test(name) || YOLOV8N.test(name))) return 'none';
  const missed = [
    node !== undefined && node < OVER_NODE * ours && 'Node',
    python !== undefined && python < OVER_PYTHON * ours && 'Python',
    YOLOV8N.test(name) && ours >= YOLOV8N_MS && 'time',
  ].filter(Boolean);
  if (missed.length > 0) return `**missed: ${missed.join(', ')}**`;
  return python === undefined ? 'not all measured' : 'met';
}

/** A rehearsal's times say nothing about a GPU, and are left out. @type {(result: Result, isRehearsal: boolean) => string} */
function rowOf(result, isRehearsal) {
  const { name, frames, batchSize, arithmetic, times } = result;
  const [ours = NaN, node, python] = times;
  const peers = [node, python].flatMap((ms) => {
    if (ms === undefined) return [node === undefined ? NO_PEER : 'not run', ''];
    return isRehearsal ? ['same boxes', ''] : [ms.toFixed(2), (ms / ours).toFixed(2)];
  });
  return lineOf([
    asText(name),
    batchSize < frames ? `${frames}, one by one` : String(frames),
    arithmetic,
    isRehearsal ? 'ran' : ours.toFixed(2),
    ...peers,
    isRehearsal ? 'not timed' : verdictOf(result),
  ]);
}

module.exports = { HEADING, NO_PEER, rowOf, TARGETS };
