import type { RuntimeLimits } from '../graph/passes/pass';
import { runtimeVersion } from './library';

/** By the minor versions of onnxruntime-node. The runtime's API does not tell these. */
const LIMITS = [
  { first: 24, last: 24, irVersion: 13, opset: 25 },
  { first: 25, last: 31, irVersion: 13, opset: 26 },
];

function installedVersion(): string {
  try {
    return runtimeVersion();
  } catch {
    // Preparing a model needs no runtime, and whatever does need one reports its absence.
    return '';
  }
}

export function runtimeLimits(version = installedVersion()): RuntimeLimits | undefined {
  const minor = Number(/^1\.(\d+)\./.exec(version)?.[1]);
  const found = LIMITS.find(({ first, last }) => minor >= first && minor <= last);
  return found && { version, irVersion: found.irVersion, opset: found.opset };
}
