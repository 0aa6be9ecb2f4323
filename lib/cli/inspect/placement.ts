// What runs where, for `halfbox inspect --device`.
import { load } from '../../api/load';
import { checkDetectorOptions } from '../../api/options';
import { codeOf, messageOf } from '../../base/errors';
import { printable } from '../../base/printable';
import type { Arithmetic, DetectorOptions, Device } from '../../base/types';
import { counted } from '../../base/words';
import { DOMAIN } from '../../onnx/ir';
import type { PlacedNode } from '../../runtime/addon';
import { PROVIDERS } from '../../runtime/providers/table';
import { oneLine } from '../output';

export interface Placement {
  device: Device;
  /** Detector's, or InferenceSession's for a model that Detector does not recognise. */
  graph: 'detector' | 'session';
  arithmetic?: Arithmetic;
  /** For each device, how many nodes of each operator it runs. */
  nodes: Record<string, Record<string, number>>;
  /** Why the runtime refuses the graph. */
  error?: string;
}

export function countNodes(placed: readonly PlacedNode[]): Placement['nodes'] {
  const counts = new Map<string, Map<string, number>>();
  for (const { provider, domain, op } of placed) {
    const device = PROVIDERS.find(({ runtimeName }) => runtimeName === provider)?.name ?? provider;
    const operator = domain === DOMAIN ? `${DOMAIN}.${op}` : op;
    const own = counts.get(device) ?? new Map<string, number>();
    counts.set(device, own.set(operator, (own.get(operator) ?? 0) + 1));
  }
  return Object.fromEntries([...counts].map(([device, own]) => [device, Object.fromEntries(own)]));
}

export async function placeDetector(
  path: string,
  options: DetectorOptions & { device: Device },
): Promise<Placement> {
  const about = { device: options.device, graph: 'detector' } as const;
  try {
    const settings = checkDetectorOptions(options);
    const { runner, info } = await load(path, settings, new AbortController().signal);
    await runner.release();
    return { ...about, arithmetic: info.arithmetic, nodes: countNodes(runner.session.placement) };
  } catch (error) {
    if (codeOf(error) !== 'MODEL_LOAD_FAILED') throw error;
    return { ...about, nodes: {}, error: messageOf(error) };
  }
}

export function formatPlacement({ graph, arithmetic, nodes, error }: Placement): string[] {
  if (error) return [`The runtime refuses the ${graph}'s graph: ${oneLine(error)}`];
  const devices = Object.entries(nodes).map(([device, counts]) => {
    const operators = Object.entries(counts).sort(([, a], [, b]) => b - a);
    const total = operators.reduce((sum, [, count]) => sum + count, 0);
    const listed = operators.map(([operator, count]) => `${count} ${operator}`).join(', ');
    return printable(`${device}: ${counted(total, 'node')} (${listed})`);
  });
  return [
    `The ${graph}'s graph${arithmetic ? `, which computes in ${arithmetic}` : ''}`,
    ...devices,
  ];
}
