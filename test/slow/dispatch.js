// Run on an emulated processor: the addon must load there, and choose the instruction set named.
const assert = require('node:assert/strict');
const { getInstructionSet, hardSigmoid, nms, resize, Tensor } = require('../..');

assert.equal(getInstructionSet(), process.argv[2]);
assert.deepEqual(hardSigmoid(new Uint16Array(40)), new Uint16Array(40).fill(0x3800));
const boxes = Float32Array.from({ length: 4000 }, (_, i) => i & 2);
const scores = Float32Array.from({ length: 1000 }, (_, i) => i);
assert.deepEqual([...nms(boxes, scores, { iouThreshold: 0.5, scoreThreshold: 1 })], [999]);
const resized = resize(new Tensor('float32', [0, 1], [1, 2]), { width: 4, height: 1 });
assert.deepEqual([...resized.data], [0, 0.25, 0.75, 1]);
console.log(`ok ${getInstructionSet()}`);
