/// <reference lib="esnext.disposable" preserve="true" />
export { Tensor } from 'onnxruntime-common';
export { Detector } from './detector/detector';
export { draw } from './draw';
export { HalfboxError } from './errors';
export { evaluate } from './eval/evaluate';
export { prepareModel } from './prepare-model';
export { InferenceSession } from './runtime/inference-session';
export { getInstructionSet, instructionSets, setInstructionSet } from './runtime/instruction-sets';
export { hardSigmoid, nms, resize } from './runtime/kernels';
export type * from './types';
