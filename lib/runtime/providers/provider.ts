// An execution provider is the part of ONNX Runtime that runs a model on one kind of device.
import type { HalfboxError } from '../../base/errors';
import type { Device, Precision } from '../../base/types';
import type { DetectorPlan } from '../../compile/plan';
import type { ProviderTraits, Target } from '../../graph/passes/pass';
import type { Adapter, ProviderSettings, SessionHandle, SessionSettings } from '../addon';

export type ProviderName = Exclude<Device, 'auto' | `${string}:${number}`>;

/** What a provider may need to know of a detector's graph. */
export type GraphFacts = Partial<Pick<DetectorPlan, 'precision' | 'hostNodes'>>;

export interface Purpose extends GraphFacts {
  target: Target;
}

export interface ProviderSetup {
  /** How the addon adds it. The CPU is in every session, and needs no adding. */
  append?: ProviderSettings;
  session?: Partial<SessionSettings>;
  /** Before a load, throws an error that names what this machine lacks. */
  checkAvailable?: (handle: SessionHandle) => Promise<void>;
}

export interface Provider extends Omit<ProviderTraits, 'ownConvolution' | 'fastInt16'> {
  name: ProviderName;
  /** What the runtime calls it. */
  runtimeName: string;
  /** The systems for which onnxruntime-node has it. */
  systems: string;
  /** Whether onnxruntime-node's package holds all of it, with no further download. */
  isBundled: boolean;
  /** Whether a machine can have several, as in the device `'cuda:1'`. */
  isNumbered: boolean;
  /** What `precision: 'auto'` means. */
  usualPrecision: Precision;
  /** Whether some of its devices load an fp16 model, and then fail to run it. */
  mayLackFp16?: boolean;
  /** Whether it computes a quantised Conv on the dequantised values. */
  widensInt8?: boolean;
  /** Whether it compiles its nodes into one, after which the runtime cannot save the graph. */
  compilesGraph?: boolean;
  /** The instruction sets on which halfbox's convolution has been timed to beat the provider's. */
  ownConvolutionOn: readonly string[];
  /** Checks its entry of `executionProviders`. */
  setUp(entry: object, purpose: Purpose): ProviderSetup;
  /** Gives a failed load or run the code and the remedy of its cause, where that is the device. */
  explain?(error: HalfboxError): HalfboxError;
  /** The hardware that it chooses from, as far as halfbox can tell. */
  listAdapters?(handle: SessionHandle): Promise<Adapter[]>;
}
