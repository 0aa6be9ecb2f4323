const assert = require('node:assert/strict');
const { seededRandom } = require('../../dist/base/random');
const { assign, NONE } = require('../../dist/tracking/assignment');

function leastCost([row, ...rest], taken = []) {
  if (!row) return 0;
  const free = row.filter(({ column }) => !taken.includes(column));
  return Math.min(
    leastCost(rest, taken),
    ...free.map(({ column, cost }) => cost + leastCost(rest, [...taken, column])),
  );
}

describe('assignment', () => {
  it('costs as little as the best of all choices, with ties and with rows left out', () => {
    const random = seededRandom(1);
    const upTo = (most) => 1 + Math.floor(random() * most);
    for (let trial = 0; trial < 1000; trial++) {
      const [columns, costs, density] = [upTo(6), upTo(30), random()];
      const rows = Array.from({ length: upTo(6) }, () =>
        Array.from({ length: columns }, (_, column) => ({ column, cost: -upTo(costs) })).filter(
          () => random() < density,
        ),
      );
      const chosen = assign(rows, columns).flatMap((column, i) =>
        column === NONE ? [] : [rows[i].find((option) => option.column === column)],
      );
      assert.equal(new Set(chosen.map(({ column }) => column)).size, chosen.length);
      assert.equal(
        chosen.reduce((sum, { cost }) => sum + cost, 0),
        leastCost(rows),
      );
    }
  });
});
