// An evaluation sees a few values, sizes and elements. These rules keep out the graphs that could
// agree with a formula there and differ elsewhere.
import { elementCount, type Node } from '../../onnx/ir';
import { expect, type LazyTensor, valuesOf } from './lazy-tensor';

interface Facts {
  /** As a polynomial in the logits, their sigmoids and softmaxes, and the sines of those. */
  degree: number;
  /** Whether arithmetic has touched the values that vary. */
  isComputed: boolean;
  /** Whether it follows from a shape. */
  isMeasured: boolean;
}

type Operands = (LazyTensor | undefined)[];

/** Polynomials of so low a degree that agree at random points are equal. A box's size has degree 2. */
const MAX_DEGREE = 4;
const COMPUTING = 'Add Sub Mul Div Pow Neg Reciprocal Sigmoid Softmax Conv Sin Cos'.split(' ');

function watched(tensor: LazyTensor, onRead: () => void): LazyTensor {
  return { ...tensor, at: (index) => (onRead(), tensor.at(index)) };
}

export class Audit {
  readonly #facts = new WeakMap<LazyTensor, Facts>();
  readonly #unreadParts = new Set<object>();
  #irregularReads = 0;

  #factsOf(tensor: LazyTensor | undefined): Facts {
    return (
      (tensor && this.#facts.get(tensor)) ?? {
        degree: Number(!!tensor?.varies),
        isComputed: false,
        isMeasured: false,
      }
    );
  }

  /** Evaluates one node by `compute`, and throws a Mismatch if it breaks a rule. */
  run(
    { op }: Node,
    operands: Operands,
    compute: (operands: Operands) => LazyTensor[],
  ): LazyTensor[] {
    this.#checkChoices(op, operands);
    const varies = operands.some((operand) => operand?.varies);
    const results = compute(
      op === 'Concat' && varies ? operands.map((part) => part && this.#asPart(part)) : operands,
    );
    const data = op === 'Gather' ? operands.slice(0, 1) : operands;
    const isMeasured =
      ['Shape', 'Size'].includes(op) || operands.some((each) => this.#factsOf(each).isMeasured);
    return results.map((result) => {
      const facts = {
        degree: result.varies ? this.#degreeOf(op, data) : 0,
        isComputed:
          result.varies &&
          (COMPUTING.includes(op) || data.some((each) => this.#factsOf(each).isComputed)),
        isMeasured,
      };
      expect(facts.degree <= MAX_DEGREE);
      const audited =
        result.varies && isIrregular(op, operands, result)
          ? this.#asIrregular(result)
          : { ...result };
      this.#facts.set(audited, facts);
      return audited;
    });
  }

  /** A table or a bound could make a difference at a size, or an index, that is not tried. */
  #checkChoices(op: string, operands: Operands): void {
    const literals = operands.filter(
      (each) => each && !each.varies && !this.#factsOf(each).isMeasured,
    );
    if (literals.length === operands.filter(Boolean).length) return;
    if (op === 'Gather' || op === 'Slice') expect(!literals.includes(operands[0]));
    // Exporters do ask whether a length is -1, 0 or 1.
    if (['Min', 'Max', 'Equal'].includes(op))
      expect(literals.flatMap(valuesOf).every((value) => Math.abs(value) <= 1));
  }

  #degreeOf(op: string, operands: Operands): number {
    const degrees = operands.map((operand) => this.#factsOf(operand).degree);
    const [first = 0, second = 0] = degrees;
    if (op === 'Mul') return first + second;
    if (op === 'Pow')
      return valuesOf(operands[1]).every((power) => power === 1 || power === 2)
        ? 2 * first
        : Infinity;
    if (op === 'Reciprocal' || (op === 'Div' && second > 0)) return Infinity;
    if ((op === 'Sin' || op === 'Cos') && first > 1) return Infinity;
    // The sigmoid of a steep line is a step, which may lie beyond the values that are tried.
    if (op === 'Sigmoid' || op === 'Softmax')
      return this.#factsOf(operands[0]).isComputed ? Infinity : 1;
    return degrees.reduce((a, b) => Math.max(a, b));
  }

  #asIrregular(tensor: LazyTensor): LazyTensor {
    return watched(tensor, () => this.#irregularReads++);
  }

  #asPart(part: LazyTensor): LazyTensor {
    const key = {};
    let isRead = elementCount(part.dims) === 0;
    if (!isRead) this.#unreadParts.add(key);
    return watched(
      part.varies ? part : this.#asIrregular(part),
      () => (isRead ||= this.#unreadParts.delete(key)),
    );
  }

  /**
   * There are too many scores to try each. So one must be a bare product of sigmoids, with no
   * constant, sum or reordering by which a single pair of proposal and class could differ.
   */
  score(read: () => number): number {
    const before = this.#irregularReads;
    const value = read();
    expect(this.#irregularReads === before);
    return value;
  }

  /** A part of a Concat that no sample reached could hold anything. */
  expectEveryPartRead(): void {
    expect(this.#unreadParts.size === 0);
  }
}

function isIrregular(op: string, operands: Operands, result: LazyTensor): boolean {
  const [, second] = operands;
  if (op === 'Gather') return !second!.varies && elementCount(second!.dims) > 1;
  if (result.integer || op === 'Sigmoid') return false;
  return op === 'Mul' ? !operands.every((operand) => operand?.varies) : COMPUTING.includes(op);
}
