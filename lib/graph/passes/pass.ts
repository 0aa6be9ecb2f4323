import type { Change, GraphOptions, Size } from '../../base/types';
import type { Model } from '../../onnx/ir';

/**
 * What the rewritten model is for. A `'file'` may be stored, so it gets released operators only.
 * It and a `'session'` keep the model's inputs and outputs. A `'session'` gets private operators
 * only where the provider has `ownConvolution`. A `'detector'` is private.
 */
export type Target = 'file' | 'session' | 'detector';

/** What passes need to know of the execution provider, as plain data for the worker. */
export interface ProviderTraits {
  name: string;
  /** Whether halfbox's Resize and activations are known to beat the provider's own. */
  replacesForSpeed: boolean;
  /** Whether its convolution multiplies fp16 values as they are, and does not widen them first. */
  computesInFp16?: boolean;
  /** Whether it wants a network of standard nodes with fixed shapes, as any other splits it. */
  takesPlainNetwork?: boolean;
  /** Whether halfbox's convolution beats the provider's own on this machine. */
  ownConvolution?: boolean;
  /** Whether that convolution multiplies 16-bit integers faster than floats on this machine. */
  fastInt16?: boolean;
}

/** The newest models that the installed ONNX Runtime loads. */
export interface RuntimeLimits {
  version: string;
  irVersion: number;
  opset: number;
}

/** What a detector has put around the model. */
export interface Pipeline {
  /** The empty input whose shape is the size of Letterbox's output. */
  extent: string;
  /** Whether the model's own nodes resize the image. */
  resizesItself: boolean;
  batch: number;
  /** The size of the network input, or two sizes to test with where that is dynamic. */
  sizes: Size[];
}

export interface RewriteOptions extends GraphOptions {
  kernels: NonNullable<GraphOptions['kernels']>;
  legacyResize: NonNullable<GraphOptions['legacyResize']>;
  provider: ProviderTraits;
  /** Absent where there is no runtime, or one that halfbox does not know. */
  runtime?: RuntimeLimits;
}

export interface PassOptions extends RewriteOptions {
  target: Target;
  /** Present once a detector has added Letterbox and Detect. */
  pipeline?: Pipeline;
}

export interface Pass {
  /** Rewrites the model in place, and returns no change if it left the model as it was. */
  run(model: Model, options: PassOptions): Change[] | void;
  /**
   * In `'unsorted'`, nodes may come in any order. In `'model'`, each follows its producers, names
   * are unique, and unused nodes are removed after a change. `'pipeline'` is the same, with a
   * detector's Letterbox and Detect in place.
   */
  stage: 'unsorted' | 'model' | 'pipeline';
  targets: readonly Target[];
  /** Left out, the pass always runs. It also gets the changes that were made so far. */
  when?(options: PassOptions, earlier: readonly Change[]): boolean;
}
