// An execution provider is the part of ONNX Runtime that runs a model on one kind of device.
import type { Precision } from '../../base/types';
import type { ProviderTraits, Target } from '../../graph/passes/pass';
import type { SessionHandle, SessionSettings } from '../addon';

export interface Provider extends Omit<ProviderTraits, 'ownConvolution' | 'fastInt16'> {
  /** Whether a machine can have several, as in the device `'cuda:1'`. */
  isNumbered: boolean;
  /** What `precision: 'auto'` means. */
  usualPrecision: Precision;
  /** The instruction sets on which halfbox's convolution has been timed to beat the provider's. */
  ownConvolutionOn: readonly string[];
  /** Checks its entry of `executionProviders`, and gives what the addon needs to add it. */
  settings(entry: object, target: Target): Partial<SessionSettings>;
  /** Before a load, throws an error that names what this machine lacks. */
  checkAvailable?(handle: SessionHandle, settings: SessionSettings): Promise<void>;
}
