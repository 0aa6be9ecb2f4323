/** Counts of events, in all and for each label. What it hands out are copies. */
export class Tally<Kind extends string> {
  readonly #zeros: Record<Kind, number>;
  readonly #total: Record<Kind, number>;
  readonly #byLabel = new Map<string, Record<Kind, number>>();

  constructor(zeros: Record<Kind, number>) {
    this.#zeros = zeros;
    this.#total = { ...zeros };
  }

  add(label: string, kind: Kind): void {
    const counts = this.#byLabel.get(label) ?? { ...this.#zeros };
    this.#byLabel.set(label, counts);
    counts[kind]++;
    this.#total[kind]++;
  }

  get total(): Record<Kind, number> {
    return { ...this.#total };
  }

  get byLabel(): Record<string, Record<Kind, number>> {
    return Object.fromEntries(Array.from(this.#byLabel, ([label, each]) => [label, { ...each }]));
  }
}
