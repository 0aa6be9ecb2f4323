/** A column that a row may take. `cost` is below 0, which is the cost of taking none. */
export interface Option {
  column: number;
  cost: number;
}

export const NONE = -1;

/**
 * Gives each row at most one column, and each column at most one row, at the least total cost.
 * This is the Hungarian method by shortest augmenting paths. It visits only the listed options, so
 * its work grows with the size of a contested group, and not with that of the scene.
 */
export function assign(rows: readonly (readonly Option[])[], columns: number): number[] {
  const columnOf = new Array<number>(rows.length).fill(NONE);
  const costOf = new Array<number>(rows.length).fill(0);
  const slots = Array.from({ length: columns }, (_, column) => new Slot(column));

  rows.forEach((_, start) => {
    const open: Slot[] = [];
    const closed: Slot[] = [];
    // The path ends at a free column, or at a row that gives up its own.
    let [length, quitter] = [0, start];
    let end: Slot | undefined;
    for (let row = start, base = 0; ;) {
      if (base < length) [length, quitter, end] = [base, row, undefined];
      for (const { column, cost } of rows[row]!) {
        const slot = slots[column]!;
        const distance = base + cost + slot.price;
        if (slot.isClosed || distance >= slot.distance || distance >= length) continue;
        if (slot.distance === Infinity) open.push(slot);
        slot.reach(distance, row, cost);
        if (slot.owner === NONE) [length, end] = [distance, slot];
      }
      const next = takeNearest(open, length);
      if (!next) break;
      next.isClosed = true;
      closed.push(next);
      row = next.owner;
      base = next.distance - costOf[row]! - next.price;
    }

    if (!end) {
      end = slots[columnOf[quitter]!];
      columnOf[quitter] = NONE;
    }
    while (end) {
      const row = end.fromRow;
      const vacated = columnOf[row]!;
      end.owner = row;
      columnOf[row] = end.column;
      costOf[row] = end.fromCost;
      end = vacated === NONE ? undefined : slots[vacated];
    }
    for (const slot of closed) slot.price += length - slot.distance;
    for (const slot of closed) slot.reset();
    for (const slot of open) slot.reset();
  });
  return columnOf;
}

/** A column, with its place in the current search. */
class Slot {
  owner = NONE;
  price = 0;
  distance = Infinity;
  fromRow = NONE;
  fromCost = 0;
  isClosed = false;

  constructor(readonly column: number) {}

  reach(distance: number, row: number, cost: number): void {
    this.distance = distance;
    this.fromRow = row;
    this.fromCost = cost;
  }

  reset(): void {
    this.distance = Infinity;
    this.isClosed = false;
  }
}

function takeNearest(open: Slot[], limit: number): Slot | undefined {
  let nearest = NONE;
  for (let i = 0; i < open.length; i++) {
    const { distance } = open[i]!;
    if (distance >= limit) continue;
    limit = distance;
    nearest = i;
  }
  return nearest === NONE ? undefined : open.splice(nearest, 1)[0];
}
