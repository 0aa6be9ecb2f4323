// What follows from where the runtime put a graph's nodes. `planned` is the arithmetic that the
// graph's own types give.
import type { Arithmetic } from '../base/types';
import type { PlacedNode } from './addon';
import { cpu } from './providers/cpu';
import type { Provider } from './providers/provider';

/** Whether a GPU's provider has left most of the convolutions to the CPU. */
function leavesNetworkToCpu(
  { compilesGraph }: Provider,
  placement: readonly PlacedNode[],
  planned: Arithmetic,
): boolean {
  const layers = placement.filter(({ op }) => op.includes('Conv'));
  // Runtime 1.24 lists neither the fp16 layers that no provider took, nor those of WebGPU.
  if (layers.length === 0) return !!compilesGraph && planned === 'fp16';
  return 2 * layers.filter(({ provider }) => provider === cpu.runtimeName).length > layers.length;
}

export function arithmeticOn(
  provider: Provider,
  placement: readonly PlacedNode[],
  planned: Arithmetic,
): Arithmetic {
  const isOnCpu = leavesNetworkToCpu(provider, placement, planned);
  const { computesInFp16, widensInt8 } = isOnCpu ? cpu : provider;
  const isWidened = planned === 'fp16' ? !computesInFp16 : planned === 'int8' && widensInt8;
  return isWidened ? 'fp32' : planned;
}

/** Why the CPU would serve better than a GPU that has loaded the model, if it would. */
export function poorFitOf(
  provider: Provider,
  placement: readonly PlacedNode[],
  planned: Arithmetic,
): string | undefined {
  if (leavesNetworkToCpu(provider, placement, planned))
    return "leaves most of this model's convolutions to the CPU";
  return planned === 'int8' && provider.widensInt8
    ? 'runs this quantised model in fp32'
    : undefined;
}
