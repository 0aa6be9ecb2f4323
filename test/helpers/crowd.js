const { seededRandom } = require('../../dist/base/random');

/** A detection by its centre. @param {number} x @param {number} y */
const at = (x, y, { width = 40, height = 80, ...fields } = {}) => ({
  label: 'person',
  classId: 0,
  score: 0.9,
  box: { x1: x - width / 2, y1: y - height / 2, x2: x + width / 2, y2: y + height / 2 },
  ...fields,
});

/**
 * Returns a function that gives the next frame of an endless crowd at 30 frames a second. Its
 * density is that of 30 people in a 1080p picture. Boxes jitter, one in 20 is missed, and each
 * person is replaced after `life` frames on average.
 * @param {number} count
 */
function crowd(count, life = 300) {
  const random = seededRandom(count);
  const side = 1440 * Math.sqrt(count / 30);
  const around = (/** @type {number} */ most) => (2 * random() - 1) * most;
  const enter = () => ({ x: random() * side, y: random() * side, vx: around(4), vy: around(4) });
  const people = Array.from({ length: count }, enter);
  return () =>
    people.flatMap((person) => {
      if (random() < 1 / life) Object.assign(person, enter());
      person.x += person.vx;
      person.y += person.vy;
      if (random() < 0.05) return [];
      const fields = { width: 60 + around(4), height: 150 + around(4), score: 0.7 + around(0.25) };
      return [at(person.x + around(3), person.y + around(3), fields)];
    });
}

module.exports = { at, crowd };
