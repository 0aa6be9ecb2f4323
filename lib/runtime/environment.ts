// onnxruntime-node's `env`, which is the very object of onnxruntime-common.
import { env } from 'onnxruntime-common';
import { runtimeVersion } from './library';

const LOG_LEVELS = ['verbose', 'info', 'warning', 'error', 'fatal'];

// onnxruntime-node defines this when it is imported, which may be earlier or later.
if (!('node' in env.versions))
  Object.defineProperty(env.versions, 'node', {
    get: runtimeVersion,
    enumerable: true,
    configurable: true,
  });

export const runtimeLogSeverity = (): number => LOG_LEVELS.indexOf(env.logLevel ?? 'warning');

export { env };
