const assert = require('node:assert/strict');
const { Tracker } = require('../..');
const { seededRandom } = require('../../dist/base/random');
const { at, crowd } = require('../helpers/crowd');

const times = (length, make) => Array.from({ length }, (_, i) => make(i));
const idsOf = (tracked) => tracked.map(({ trackId }) => trackId);

/** The ids in each frame. */
function follow(frames, options, timeOf = () => undefined) {
  const tracker = new Tracker(options);
  return frames.map((frame, i) => idsOf(tracker.update(frame, timeOf(i))));
}

/** Each object is reported in every frame that has it, under the id of its place in the list. */
const assertSteady = (frames, ...rest) =>
  assert.deepEqual(
    follow(frames, ...rest),
    frames.map((frame) => frame.map((_, i) => i + 1)),
  );

describe('Tracker', () => {
  it("returns copies with the caller's fields, in the caller's order, and changes nothing", () => {
    const frame = Object.freeze([at(300, 0, { note: 'a' }), at(0, 0, { note: 'b', trackId: 9 })]);
    for (const each of frame) Object.freeze(Object.freeze(each).box);
    const tracker = new Tracker();
    const expected = frame.map((each, i) => ({ ...each, trackId: i + 1 }));
    assert.deepEqual(tracker.update(frame), expected);
    assert.deepEqual(tracker.update(frame.toReversed()), expected.toReversed());
  });

  it('keeps nothing that the caller may reuse', () => {
    const [tracker, reused] = [new Tracker(), at(0, 0)];
    tracker.update([reused]);
    Object.assign(reused.box, at(900, 900).box);
    assert.deepEqual(idsOf(tracker.update([at(0, 0)])), [1]);
  });

  it('reports a newcomer from its second frame, and a stray box never', () => {
    const frames = [[], [at(0, 0), at(900, 0)], [at(2, 0)], [at(4, 0)]];
    assert.deepEqual(follow(frames), [[], [], [1], [1]]);
  });

  it('confirms an object that is found only in every other frame', () =>
    assert.deepEqual(follow(times(4, (i) => (i % 2 ? [at(i, 0)] : []))).at(-1), [1]));

  it('tells apart two objects that pass each other', () =>
    assertSteady(times(60, (i) => [at(5 * i, 0), at(302 - 5 * i, 4)])));

  it('keeps classes apart', () => {
    assertSteady(times(9, (i) => [at(i % 2, 0), at(1 - (i % 2), 0, { classId: 1 })]));
    assert.deepEqual(follow(times(4, (i) => [at(0, 0, { classId: i >> 1 })])), [[1], [1], [], [2]]);
  });

  it('continues a track on low scores, but starts none', () => {
    for (const fps of [30, 10, 2])
      assertSteady(
        times(60, (i) => [at((16 * i) / fps, 0, { score: i < 5 ? 0.95 : 0.12 })]),
        { fps },
      );
    const faint = times(60, () => [at(0, 0, { score: 0.2 })]);
    assert.deepEqual(follow(faint).flat(), []);
    assertSteady(faint, { startScore: 0.15 });
  });

  it('prefers a sure box to a faint duplicate', () => {
    const frames = [[at(0, 0)], [at(0, 0)], [at(0, 0, { score: 0.2 }), at(4, 0)]];
    const tracker = new Tracker();
    assert.deepEqual(frames.map((frame) => tracker.update(frame)).at(-1), [
      { ...at(4, 0), trackId: 1 },
    ]);
  });

  it('tracks modest scores, alone and beside high ones', () => {
    const modest = (i) => at(3 * i, 0, { score: 0.26 });
    assert.deepEqual(follow(times(3, (i) => (i ? [modest(i)] : []))), [[], [], [1]]);
    assert.deepEqual(
      follow(times(6, (i) => [at(900, 0), ...(i ? [modest(i)] : [])])).at(-1),
      [1, 2],
    );
  });

  it('finds a hidden object again, until maxAgeSeconds', () => {
    const hidden = (frames, speed) =>
      times(frames + 32, (i) => (i < 30 || i >= 30 + frames ? [at(speed * i, 0)] : []));
    assertSteady(hidden(45, 4));
    assertSteady(hidden(600, 0), { maxAgeSeconds: 30 });
    assert.deepEqual(follow(hidden(65, 0)).at(-1), [2]);
    assert.deepEqual(follow(hidden(20, 4), { maxAgeSeconds: 0.5 }).at(-1), [2]);
    assert.deepEqual(follow(hidden(0, 0), {}, (i) => i / 30 + (i < 30 ? 0 : 9)).at(-1), [2]);
  });

  it('does not give the id of one who left by a door to the next', () => {
    const frames = times(62, (i) => (i < 30 ? [at(5 * i, 0)] : i < 60 ? [] : [at(145, 0)]));
    assert.deepEqual(follow(frames).at(-1), [2]);
  });

  it('takes real time steps, so dropped frames do not swap a convoy', () => {
    const kept = times(200, (i) => i).filter((i) => i % 25 < 15);
    const frames = kept.map((i) => times(3, (place) => at(8 * i - 88 * place, 0)));
    assertSteady(frames, {}, (i) => 1.7e9 + kept[i] / 30);
  });

  it('works at any frame rate', () => {
    for (const fps of [0.01, 0.2, 1, 5, 240, 5000])
      assertSteady(
        times(30, (i) => times(4, (k) => at(Math.min(15, 90 / fps) * i, 300 * k))),
        { fps },
      );
    assertSteady(
      times(30, (i) => [at(i, 0)]),
      {},
      (i) => (i >> 1) / 15,
    );
  });

  it('follows an object that never overlaps itself, and one that bounces', () => {
    assertSteady(times(30, (i) => [at(120 * i, 0)]));
    assertSteady(times(60, (i) => [at(45 * Math.abs((i % 20) - 10), 0)]));
    assert.deepEqual(follow(times(5, (i) => (i ? [at(120 * i, 0)] : []))), [[], [], [], [1], [1]]);
  });

  it('follows a camera that shakes, and moves hidden objects with it', () => {
    const random = seededRandom(1);
    let camera = 0;
    const frames = times(90, (i) => {
      camera += 30 * random() - (i < 30 ? 15 : 5);
      return times(i < 30 || i > 60 ? 6 : 5, (k) => at(camera + 70 * k, 30 * k));
    });
    assertSteady(frames);
  });

  it('gives the same ids in any unit of length', () => {
    const frames = times(60, crowd(20));
    const scale = ({ box, ...rest }) => ({
      ...rest,
      box: Object.fromEntries(Object.entries(box).map(([edge, value]) => [edge, value / 2048])),
    });
    const ids = follow(frames);
    assert.ok(ids.at(-1).length > 15 && ids.every((each) => new Set(each).size === each.length));
    assert.deepEqual(follow(frames.map((frame) => frame.map(scale))), ids);
  });

  it('takes boxes with no area, and a pile of equal ones', () => {
    assertSteady(times(5, () => [at(0, 0, { width: 0 }), at(500, 0, { width: 0, height: 0 })]));
    assertSteady(times(3, () => times(100, () => at(0, 0))));
  });

  it('refuses bad input by name, and is then as it was', () => {
    const refuses = (call, message) => assert.throws(call, { code: 'INVALID_ARGUMENT', message });
    for (const [name, value] of [
      ['fps', 0],
      ['fps', NaN],
      ['maxAgeSeconds', -1],
      ['startScore', 2],
    ])
      refuses(() => new Tracker({ [name]: value }), new RegExp(`^${name} must`));
    const tracker = new Tracker();
    tracker.update([at(0, 0)], 5);
    refuses(() => tracker.update({ detections: [] }, 99), /^detections must be an array/);
    for (const [bad, message] of [
      [null, /^detections.1 must/],
      [{ score: 1 }, /^detections.1.box/],
      [at(NaN, 0), /^detections.1.box .* NaN/],
      [at(0, Infinity), /^detections.1.box/],
      [at(0, 0, { width: -1 }), /^detections.1.box/],
      [at(0, 0, { score: NaN }), /^detections.1.score/],
      [at(0, 0, { classId: 'cat' }), /^detections.1.classId/],
    ])
      refuses(() => tracker.update([at(0, 0), bad], 99), message);
    for (const time of [4.9, NaN, Infinity, '6'])
      refuses(() => tracker.update([], time), /^time must/);
    assert.deepEqual(idsOf(tracker.update([at(0, 0)], 5.1)), [1]);
  });
});
