// What follows from where the runtime put a graph's nodes.
import type { Arithmetic } from '../base/types';
import type { PlacedNode } from './addon';
import { cpu } from './providers/cpu';
import type { Provider } from './providers/provider';

/** Whether a GPU's provider has left most of the convolutions to the CPU. */
function leavesNetworkToCpu(placement: readonly PlacedNode[]): boolean {
  const layers = placement.filter(({ op }) => op.includes('Conv'));
  return 2 * layers.filter(({ provider }) => provider === cpu.runtimeName).length > layers.length;
}

/** `planned` is what the graph's own types say. */
export function arithmeticOn(
  provider: Provider,
  placement: readonly PlacedNode[],
  planned: Arithmetic,
): Arithmetic {
  const { computesInFp16, widensInt8 } = leavesNetworkToCpu(placement) ? cpu : provider;
  const isWidened = planned === 'fp16' ? !computesInFp16 : planned === 'int8' && widensInt8;
  return isWidened ? 'fp32' : planned;
}

/** Why the CPU would serve better than a GPU that has loaded the model, if it would. */
export function poorFitOf(
  { widensInt8 }: Provider,
  placement: readonly PlacedNode[],
  planned: Arithmetic,
): string | undefined {
  if (leavesNetworkToCpu(placement)) return "leaves most of this model's convolutions to the CPU";
  return planned === 'int8' && widensInt8 ? 'runs this quantised model in fp32' : undefined;
}
