// Before: Clip(x + 3, 0, 6) / 6, Clip(0.2 * x + 0.5, 0, 1), or x * Clip(x + 3, 0, 6) / 6
// After:  HardSigmoid(x), or x * HardSigmoid(x), which is HardSwish from opset 14
//
// The runtime fuses the real operators into the Conv before them, and not these spellings.
import type { Change } from '../../base/types';
import { type Builder, float } from '../../onnx/build';
import {
  attribute,
  DataType,
  isHalfOrSingle,
  isStandard,
  type Model,
  type Node,
} from '../../onnx/ir';
import { rewriteNodes } from '../../onnx/rewrite';
import type { Scope } from '../../onnx/scope';
import { type Flow, flowOf } from '../analysis/flow';
import { leastRanks } from '../analysis/least-ranks';
import { quantisedNodes } from '../analysis/regions';
import { report } from '../edit/change';

/** scale * x + shift. */
interface Line {
  x: string;
  scale: number;
  shift: number;
}

interface Match {
  line: Line;
  /** What the HardSigmoid is multiplied by, if anything. */
  gated?: string;
}

class Matcher {
  constructor(
    readonly flow: Flow,
    readonly scope: Scope,
    readonly ranks: ReadonlyMap<string, number>,
  ) {}

  /** The producer of a value that nothing else needs. */
  #inner(name: string | undefined): Node | undefined {
    return name && this.flow.isReadOnce(name) ? this.scope.producer(name) : undefined;
  }

  /** Reads a node as arithmetic with one number that broadcasts no new axes. */
  #step(node: Node | undefined): Line | undefined {
    if (!node || !isStandard(node, 'Add', 'Sub', 'Mul', 'Div')) return undefined;
    const [a = '', b = ''] = node.inputs;
    const swapped = isStandard(node, 'Add', 'Mul') && this.scope.scalar(b) === undefined;
    const [x, other] = swapped ? [b, a] : [a, b];
    const constant = this.scope.constant(this.scope.beforeCasts(other));
    const value = this.scope.scalar(other);
    if (!constant || !value || constant.dims.length > (this.ranks.get(x) ?? 0)) return undefined;
    if (node.op === 'Mul' || node.op === 'Div') {
      return { x, scale: node.op === 'Mul' ? value : 1 / value, shift: 0 };
    }
    return { x, scale: 1, shift: node.op === 'Add' ? value : -value };
  }

  /** Follows a value back through one scale and one shift at most. */
  #line(name: string): Line {
    let line: Line = { x: name, scale: 1, shift: 0 };
    for (let steps = 0; steps < 2; steps++) {
      const step = this.#step(this.#inner(line.x));
      if (!step || (step.shift ? line.shift !== 0 : line.scale !== 1)) break;
      const shift = line.shift + line.scale * step.shift;
      line = { x: step.x, scale: line.scale * step.scale, shift };
    }
    return line;
  }

  /** Reads Clip(line, 0, top) * factor, if that runs from 0 to 1. */
  #clip(clip: Node | undefined, factor: number): Line | undefined {
    if (!clip || !isStandard(clip, 'Clip')) return undefined;
    const bound = (name: string, position: number): number | undefined =>
      attribute(clip, name, 'float') ?? this.scope.scalar(clip.inputs[position]);
    const top = bound('max', 2) ?? NaN;
    // A sixth is written with a few digits, or rounded to fp16.
    const slack = this.scope.type(clip.outputs[0]) === DataType.float16 ? 2 ** -11 : 4e-6;
    if (bound('min', 1) !== 0 || !(top > 0 && Math.abs(top * factor - 1) <= slack))
      return undefined;
    const { x, scale, shift } = this.#line(clip.inputs[0] ?? '');
    return shift === 0 ? undefined : { x, scale: scale / top, shift: shift / top };
  }

  #gate(product: Node | undefined, factor: number): Match | undefined {
    if (!product || !isStandard(product, 'Mul')) return undefined;
    for (const [gated = '', gate] of [product.inputs, product.inputs.toReversed()]) {
      const scaled = this.#step(this.#inner(gated));
      const readings = [{ x: gated, scale: 1 }, ...(scaled?.shift === 0 ? [scaled] : [])];
      for (const { x, scale } of readings) {
        const line = this.#clip(this.#inner(gate), factor * scale);
        if (line) return { line, gated: x };
      }
    }
    return undefined;
  }

  /** `node` is the last one of the activation. */
  match(node: Node): Match | undefined {
    const step = this.#step(node);
    const scaled = step?.shift === 0 ? this.#inner(step.x) : undefined;
    const line = this.#clip(node, 1) ?? this.#clip(scaled, step?.scale ?? 1);
    return line ? { line } : (this.#gate(scaled, step?.scale ?? 1) ?? this.#gate(node, 1));
  }
}

function replace(node: Node, { line, gated }: Match, builder: Builder, opset: number): void {
  const attributes = { alpha: float(line.scale), beta: float(line.shift) };
  const isSwish = gated === line.x && Math.abs(line.scale - 1 / 6) < 1e-7 && line.shift === 0.5;
  node.attributes = new Map(gated ? [] : Object.entries(attributes));
  if (!gated) Object.assign(node, { op: 'HardSigmoid', inputs: [line.x] });
  else if (isSwish && opset >= 14) Object.assign(node, { op: 'HardSwish', inputs: [gated] });
  else {
    const gate = builder.value('HardSigmoid', [line.x], attributes);
    Object.assign(node, { op: 'Mul', inputs: [gated, gate] });
  }
}

export function useHardActivations(model: Model): Change[] {
  const flow = flowOf(model);
  if (quantisedNodes(flow).length > 0) return [];
  const ranks = leastRanks(flow);
  const signal = flow.signal();
  const matches = new Map<Node, Match>();
  for (const node of flow.nodes) {
    const [output = ''] = node.outputs;
    if (!signal.has(output) || !isHalfOrSingle(flow.type(output))) continue;
    const match = new Matcher(flow, flow.scopeOf(node), ranks).match(node);
    // Clip(..., 0, 1) is a whole match already, and its product needs no other.
    const isDone = node.inputs.some((name) => matches.has(flow.scopeOf(node).producer(name)!));
    if (match && !isDone) matches.set(node, match);
  }
  const replaced = rewriteNodes(model, (node, _, builder) => {
    const match = matches.get(node);
    if (match) replace(node, match, builder, model.opsets.get('') ?? 0);
    return !!match;
  });
  const message =
    'Replaced hand-written HardSigmoid and HardSwish with operators that can be fused.';
  return report('HARD_ACTIVATIONS', message, replaced);
}
