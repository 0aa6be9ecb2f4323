import { attribute, DOMAIN, elementCount, isFloat, type Node } from '../../onnx/ir';
import type { Scope } from '../../onnx/scope';
import { numbersOf } from '../../onnx/stored-tensor';
import { ARITHMETIC } from './arithmetic';
import { Audit } from './audit';
import { DISTRIBUTION } from './distribution';
import { expect, fixed, type LazyTensor, valuesOf } from './lazy-tensor';
import { MOVEMENT } from './movement';

const OPERATORS = new Map(Object.entries({ ...MOVEMENT, ...ARITHMETIC, ...DISTRIBUTION }));

// Real heads stay far below these. They bound the stack and the time that any other graph can take.
const MAX_DEPTH = 256;
const MAX_COST = 1000;
const MAX_RANK = 8;

/** Placeholders, by the name of a value in the main graph or by the node that produces one. */
export type Bindings = Map<string | Node, LazyTensor>;

/** Operators that add to the exact ones, or replace them. Each reads only the inputs that it needs. */
export type StandIns = ReadonlyMap<string, StandIn>;
export type StandIn = (
  node: Node,
  read: (input: number) => LazyTensor,
  scope: Scope,
) => LazyTensor | LazyTensor[];

/** Evaluates part of a graph on placeholder tensors, to learn what it computes however it is spelled. */
export class Evaluator {
  readonly #bindings: Bindings;
  readonly #results = new Map<Node, LazyTensor[]>();
  #depth = 0;

  /** Without an audit, a result says nothing about other values or sizes, and justifies no rewrite. */
  constructor(
    bindings: Bindings,
    readonly audit?: Audit,
    readonly standIns?: StandIns,
  ) {
    this.#bindings = bindings;
  }

  /** Throws a Mismatch if the value depends on anything that is neither bound nor understood. */
  value(scope: Scope, name: string | undefined): LazyTensor {
    expect(name);
    const node = scope.producer(name);
    const bound = this.#bindings.get(name) ?? (node && this.#bindings.get(node));
    if (bound) return bound;
    const constant = scope.constant(name);
    if (constant) {
      const values = numbersOf(constant);
      expect(values);
      return fixed(constant.dims, values, !isFloat(constant.type));
    }
    expect(node);
    if (!this.#results.has(node)) {
      // A stand-in may go on after a mismatch, and must not pay for the same one again.
      this.#results.set(node, []);
      try {
        expect(++this.#depth <= MAX_DEPTH);
        this.#results.set(node, this.#run(scope.owner(name)!, node));
      } finally {
        this.#depth--;
      }
    }
    const result = this.#results.get(node)?.[node.outputs.indexOf(name)];
    expect(result);
    return result;
  }

  #run(scope: Scope, node: Node): LazyTensor[] {
    const standIn = ['', DOMAIN].includes(node.domain) && this.standIns?.get(node.op);
    if (standIn) {
      const read = (input: number): LazyTensor => this.value(scope, node.inputs[input]);
      return [standIn(node, read, scope)].flat().map(settle);
    }
    const operator = OPERATORS.get(node.op);
    expect(node.domain === '' && (operator || node.op === 'If'));
    const [first, ...rest] = node.inputs.map((name) =>
      name ? this.value(scope, name) : undefined,
    );
    expect(first);
    // Before opset 13, Softmax spans every axis from its own to the last.
    const isOldSoftmax = node.op === 'Softmax' && (scope.model.opsets.get('') ?? 0) < 13;
    expect(
      !isOldSoftmax || [-1, first.dims.length - 1].includes(attribute(node, 'axis', 'int') ?? 1),
    );
    if (operator) {
      const compute = ([input, ...others]: (LazyTensor | undefined)[]): LazyTensor[] =>
        [operator(node, input!, ...others)].flat().map(settle);
      return this.audit?.run(node, [first, ...rest], compute) ?? compute([first, ...rest]);
    }
    const branch = attribute(node, valuesOf(first)[0] ? 'then_branch' : 'else_branch', 'graph');
    expect(branch);
    return branch.outputs.map(({ name }) => this.value(scope.child(branch), name));
  }
}

/** Computes sizes once, so that chains of shape arithmetic add nothing to an element's cost. */
function settle(tensor: LazyTensor): LazyTensor {
  expect(tensor.cost <= MAX_COST && tensor.dims.length <= MAX_RANK);
  const small = !tensor.varies && elementCount(tensor.dims) <= 16;
  return small ? fixed(tensor.dims, valuesOf(tensor), tensor.integer) : tensor;
}
