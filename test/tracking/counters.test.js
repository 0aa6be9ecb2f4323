const assert = require('node:assert/strict');
const { LineCounter, Tracker, ZoneCounter } = require('../..');
const { seededRandom } = require('../../dist/base/random');
const { at } = require('../helpers/crowd');

const points = (...pairs) => pairs.map(([x, y]) => ({ x, y }));
const one = (x, y, fields) => [at(x, y, { trackId: 1, ...fields })];
const refuses = (call, message) => assert.throws(call, { code: 'INVALID_ARGUMENT', message });

/** The kinds of event that one track causes. A place is x, or [x, y]. */
const walk = (counter, places) =>
  places
    .flatMap((place) => counter.update(one(...[place, 100].flat().slice(0, 2))))
    .map(({ direction, type }) => direction ?? type);

function jitter(x) {
  const random = seededRandom(1);
  return Array.from({ length: 200 }, () => x + 18 * (random() - 0.5));
}

describe('LineCounter', () => {
  // It points up the screen, so 'in' is towards greater x.
  const line = (options) => new LineCounter(...points([100, 200], [100, 0]), options);

  it("calls a crossing from the line's left to its right 'in'", () => {
    assert.deepEqual(walk(line(), [50, 150, 50]), ['in', 'out']);
    assert.deepEqual(
      walk(new LineCounter(...points([0, 0], [200, 0])), [
        [50, -50],
        [50, 50],
      ]),
      ['in'],
    );
  });

  it('counts by direction and by label', () => {
    const counter = line();
    const frame = (x) => [...one(x, 50), ...one(200 - x, 150, { trackId: 2, label: '__proto__' })];
    counter.update(frame(50));
    const before = counter.counts;
    assert.deepEqual(counter.update(frame(150)), [
      { trackId: 1, label: 'person', direction: 'in' },
      { trackId: 2, label: '__proto__', direction: 'out' },
    ]);
    assert.deepEqual(
      [before, counter.counts],
      [
        { in: 0, out: 0 },
        { in: 1, out: 1 },
      ],
    );
    assert.deepEqual(Object.entries(counter.countsByLabel), [
      ['person', { in: 1, out: 0 }],
      ['__proto__', { in: 0, out: 1 }],
    ]);
  });

  it('counts only between its ends, wherever the boxes on each side are', () => {
    assert.deepEqual(walk(line(), [[50, 250], [150, 250], 150, 50]), ['out']);
    assert.deepEqual(
      walk(line(), [
        [-900, -400],
        [1100, 600],
      ]),
      ['in'],
    );
    assert.deepEqual(
      walk(line(), [
        [90, 190],
        [150, 300],
      ]),
      [],
    );
  });

  it('counts a box that jitters on it once', () => {
    assert.deepEqual(walk(line(), [50, ...jitter(100)]), ['in']);
    assert.deepEqual(walk(line(), [50, ...jitter(100), 150]), ['in']);
    assert.deepEqual(walk(line(), [50, ...jitter(100), 50]), ['in', 'out']);
  });

  it('does not count a box that only ever jitters on it', () => {
    assert.deepEqual(walk(line(), [96, 104, 96, 104]), []);
    assert.deepEqual(walk(line(), [96, 104, 96, 104, 50]), []);
  });

  it('counts a short track, and waits while a box is exactly on the line', () => {
    assert.deepEqual(walk(line(), [93, 98, 102, 107]), ['in']);
    assert.deepEqual(walk(line(), [92, 108, 92, 108, ...jitter(100)]), ['in']);
    assert.deepEqual(walk(line(), [50, 100, 100, 50, 100, 150]), ['in']);
    assert.deepEqual(walk(line(), [100, 150]), []);
  });

  it('counts a crossing made while hidden, until it forgets the track', () => {
    for (const [seconds, expected] of [
      [59, 1],
      [61, 0],
    ]) {
      const counter = line();
      counter.update(one(50, 100), 0);
      counter.update([], seconds);
      assert.equal(counter.update(one(150, 100), seconds).length, expected);
    }
  });

  it("can look at a box's feet", () => {
    const floor = (anchor) => new LineCounter(...points([0, 100], [200, 100]), { anchor });
    const steps = [
      [50, 20],
      [50, 90],
    ];
    assert.deepEqual([walk(floor('bottom'), steps), walk(floor('center'), steps)], [['in'], []]);
  });

  it('counts fast objects that a tracker follows', () => {
    const [tracker, counter] = [new Tracker(), line()];
    for (let i = 0; i < 60; i++)
      counter.update(tracker.update(i % 20 < 10 ? [at(90 * (i % 20) - 310, 100)] : []));
    assert.deepEqual(counter.counts, { in: 3, out: 0 });
  });

  it('refuses a line with no length, and points that are not', () => {
    refuses(() => new LineCounter(...points([1, 2], [1, 2])), /^to must be another point/);
    refuses(() => new LineCounter(...points([NaN, 2], [1, 2])), /^from.x/);
    refuses(() => new LineCounter([0, 0], [1, 1]), /^from must/);
    refuses(() => line({ anchor: 'top' }), /^anchor/);
  });
});

describe('ZoneCounter', () => {
  const SQUARE = points([100, 0], [300, 0], [300, 200], [100, 200]);
  const zone = (options) => new ZoneCounter(SQUARE, options);

  it('gives entries, exits, occupancy and the length of a stay', () => {
    const counter = zone();
    const who = { trackId: 1, label: 'person' };
    assert.deepEqual(counter.update(one(50, 100), 0), []);
    assert.deepEqual(counter.update(one(150, 100), 1), [{ ...who, type: 'enter' }]);
    counter.update(one(250, 100), 9);
    assert.deepEqual([counter.occupancy, counter.occupants], [1, [{ ...who, seconds: 8 }]]);
    assert.deepEqual(counter.update(one(350, 100), 10), [{ ...who, type: 'exit', seconds: 9 }]);
    assert.deepEqual([counter.occupancy, counter.occupants], [0, []]);
    assert.deepEqual(counter.countsByLabel, { person: { enter: 1, exit: 1 } });
  });

  it('waits for a hidden track, and ends its stay when it was last seen', () => {
    const counter = zone({ fps: 1 });
    const frames = [one(200, 100), [], one(200, 100), [], []];
    assert.equal(frames.flatMap((frame) => counter.update(frame)).length, 1);
    assert.equal(counter.occupancy, 1);
    assert.deepEqual(counter.update([]), [
      { trackId: 1, label: 'person', type: 'exit', seconds: 2 },
    ]);
    assert.equal(counter.occupancy, 0);
  });

  it('forgets a track even if the clock is stuck', () => {
    const counter = zone({ maxAgeSeconds: 0.1 });
    for (let i = 0; i < 200; i++) counter.update(i ? [] : one(200, 100), 7);
    assert.deepEqual(counter.counts, { enter: 1, exit: 1 });
  });

  it('ends every stay on finish', () => {
    const counter = zone();
    for (const time of [3, 4])
      counter.update([...one(200, 100), ...one(0, 0, { trackId: 2 })], time);
    assert.deepEqual(counter.finish(), [{ trackId: 1, label: 'person', type: 'exit', seconds: 1 }]);
    assert.deepEqual([counter.occupancy, counter.finish()], [0, []]);
  });

  it('counts a box that jitters on an edge once', () => {
    assert.deepEqual(walk(zone(), jitter(100)), ['enter']);
    assert.deepEqual(walk(zone(), [50, ...jitter(100), 200, ...jitter(300), 350]), [
      'enter',
      'exit',
    ]);
  });

  it('takes a concave zone in either order, a closed ring, and one smaller than a box', () => {
    const u = points(
      [0, 0],
      [100, 0],
      [100, 150],
      [200, 150],
      [200, 0],
      [300, 0],
      [300, 200],
      [0, 200],
    );
    for (const polygon of [u, u.toReversed(), [...u, u[0]]])
      assert.deepEqual(walk(new ZoneCounter(polygon), [-50, 50, 150, 250]), [
        'enter',
        'exit',
        'enter',
      ]);
    const small = new ZoneCounter(points([95, 95], [105, 95], [100, 105]));
    assert.deepEqual(walk(small, [50, 100, 106, 100, 150]), ['enter', 'exit']);
  });

  it('refuses a polygon with no area, or whose edges cross', () => {
    for (const flat of [
      [],
      SQUARE.slice(2),
      points([1, 1], [1, 1], [1, 1]),
      points([0.1, 0.3], [0.2, 0.6], [0.7, 2.1]),
    ])
      refuses(() => new ZoneCounter(flat), /^polygon must be three or more/);
    refuses(() => new ZoneCounter([0, 2, 1, 3].map((i) => SQUARE[i])), /crosses/);
    refuses(() => new ZoneCounter([...SQUARE, { x: 0, y: NaN }]), /^polygon.4.y/);
    refuses(() => new ZoneCounter(), /^polygon must be an array/);
  });

  it('refuses what a line refuses: untracked boxes, repeated ids and time that goes back', () => {
    for (const counter of [zone(), new LineCounter(SQUARE[0], SQUARE[3])]) {
      counter.update(one(50, 100), 5);
      refuses(() => counter.update([at(0, 0)]), /^tracked.0.trackId .* Tracker/);
      refuses(
        () => counter.update([...one(150, 100), ...one(0, 0)]),
        /^tracked.1.trackId .* unique/,
      );
      refuses(() => counter.update(one(NaN, 0)), /^tracked.0.box/);
      refuses(() => counter.update(one(150, 100), 4), /^time must/);
      assert.equal(counter.update(one(150, 100), 5).length, 1);
    }
  });
});
